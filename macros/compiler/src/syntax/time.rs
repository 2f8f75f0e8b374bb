//! Units of time, and the rates of clocks.

/// The units of time, in nanoseconds.
pub const UNITS: [(&str, u128); 6] = [
    ("ns", 1),
    ("us", 1_000),
    ("ms", 1_000_000),
    ("s", SECOND),
    ("min", 60 * SECOND),
    ("h", 3600 * SECOND),
];

const SECOND: u128 = 1_000_000_000;

/// The length of the unit of time called `unit`.
pub fn nanoseconds_in(unit: &str) -> Option<u128> {
    let known = UNITS.iter().find(|(name, _)| *name == unit);
    known.map(|&(_, nanoseconds)| nanoseconds)
}

/// Some nanoseconds in the largest of `s`, `ms`, `us` and `ns` that holds them whole.
pub fn time_text(nanos: u128) -> String {
    let whole = UNITS[..4]
        .iter()
        .rfind(|(_, unit)| nanos.is_multiple_of(*unit));
    let (name, unit) = whole.unwrap_or(&UNITS[0]);
    format!("{}{name}", nanos / unit)
}

/// How fast an integer clock counts: so many `counts` in so many `nanos`. Neither is zero.
#[derive(Clone, Copy, Debug)]
pub struct Rate {
    pub counts: u128,
    pub nanos: u128,
}

impl PartialEq for Rate {
    fn eq(&self, other: &Self) -> bool {
        self.counts * other.nanos == other.counts * self.nanos
    }
}

impl Eq for Rate {}

impl Rate {
    /// One count in each millisecond.
    pub const MILLISECONDS: Self = Self::one_in(1_000_000);
    /// One count in each second.
    pub const SECONDS: Self = Self::one_in(SECOND);

    const fn one_in(nanos: u128) -> Self {
        Self { counts: 1, nanos }
    }

    /// The rate that a unit such as `ms`, or a frequency such as `32768hz` or `1.5mhz`, stands for.
    pub fn parse(text: &str) -> Option<Self> {
        if let Some(nanos) = nanoseconds_in(text) {
            return Some(Self::one_in(nanos));
        }
        let text = text.replace('_', "").to_lowercase();
        let (number, unit) = text.split_at(text.find(char::is_alphabetic)?);
        let power = ["hz", "khz", "mhz", "ghz"]
            .iter()
            .position(|it| *it == unit)?;
        let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
        let digits: u128 = format!("{whole}{fraction}").parse().ok()?;
        (digits > 0 && whole.len() <= 12 && fraction.len() <= 4).then(|| Self {
            counts: digits * 1000_u128.pow(power as u32),
            nanos: SECOND * 10_u128.pow(fraction.len() as u32),
        })
    }

    /// The counts in a time, rounded up.
    pub fn counts_in(self, nanos: u128) -> u128 {
        nanos
            .checked_mul(self.counts)
            .map_or(u128::MAX, |it| it.div_ceil(self.nanos))
    }

    /// The roundest time that has this many counts, which is most likely the one that was written.
    pub fn time_of(self, counts: u128) -> u128 {
        let exact = counts.saturating_mul(self.nanos) / self.counts;
        let mut rounded = UNITS[..4].iter().map(|(_, unit)| exact / unit * unit);
        let roundest = rounded.rfind(|&nanos| self.counts_in(nanos) == counts);
        roundest.unwrap_or(exact)
    }

    /// The length of one count.
    pub fn seconds(self) -> f64 {
        self.nanos as f64 / (self.counts * SECOND) as f64
    }

    /// Its unit if it has one, and otherwise its frequency. Snapshots record this.
    pub fn text(self) -> String {
        match UNITS
            .iter()
            .find(|&&(_, nanos)| self == Self::one_in(nanos))
        {
            Some((unit, _)) => (*unit).to_owned(),
            None => format!("{}hz", (self.counts * SECOND) as f64 / self.nanos as f64),
        }
    }
}
