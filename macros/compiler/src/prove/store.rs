//! A set of rows of words.
//!
//! A search does little else than look rows up, inside a macro that cargo does not optimise. There a `HashMap` of
//! boxed slices takes several times as long as these loops.

/// Each row has the index at which it was added.
pub struct Store {
    words: Vec<u32>,
    /// Where each row starts, and where the last one ends.
    starts: Vec<usize>,
    /// Open addressing. An entry is 0, or the high half of a row's hash above its index plus one.
    table: Box<[u64]>,
}

impl Store {
    pub fn new() -> Self {
        Self {
            words: Vec::new(),
            starts: vec![0],
            table: vec![0; 256].into(),
        }
    }

    /// The words in all rows.
    pub fn words(&self) -> usize {
        self.words.len()
    }

    pub fn row(&self, index: usize) -> &[u32] {
        let starts: &[usize] = &self.starts;
        &self.words[starts[index]..starts[index + 1]]
    }

    /// The index of `row`, which is added if it is new.
    pub fn add(&mut self, row: &[u32]) -> usize {
        let hash: u64 = hash(row);
        let mask: usize = self.table.len() - 1;
        let mut at: usize = hash as usize & mask;
        while self.table[at] != 0 {
            let index: usize = self.table[at] as u32 as usize - 1;
            if self.table[at] >> 32 == hash && self.row(index) == row {
                return index;
            }
            at = (at + 1) & mask;
        }
        let index: usize = self.starts.len() - 1;
        self.table[at] = hash << 32 | (index as u64 + 1);
        self.words.extend_from_slice(row);
        self.starts.push(self.words.len());
        if 2 * index > mask {
            self.grow();
        }
        index
    }

    fn grow(&mut self) {
        let mut table: Box<[u64]> = vec![0; 4 * self.table.len()].into();
        let mask: usize = table.len() - 1;
        for &entry in self.table.iter().filter(|&&it| it != 0) {
            let mut at: usize = (entry >> 32) as usize & mask;
            while table[at] != 0 {
                at = (at + 1) & mask;
            }
            table[at] = entry;
        }
        self.table = table;
    }
}

/// 32 bits. The sum cannot overflow, and needs no call even where nothing is inlined.
fn hash(row: &[u32]) -> u64 {
    const FACTOR: u64 = 0x9E37_79B1;
    let mut hash: u64 = 1;
    let mut at: usize = 0;
    let length: usize = row.len();
    while at < length {
        hash = (hash ^ row[at] as u64) * FACTOR;
        hash = (hash ^ hash >> 32) & 0xFFFF_FFFF;
        at += 1;
    }
    hash
}
