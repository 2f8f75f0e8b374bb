//! Random edits to a list of tokens.

/// SplitMix64, so that a seed names the same input for ever.
pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ (mixed >> 31)) % bound as u64) as usize
    }

    fn pick<'a>(&mut self, from: &[&'a str]) -> &'a str {
        from[self.below(from.len())]
    }
}

/// What may be put into one notation.
pub struct Notation {
    /// Tokens, separated by spaces.
    pub words: &'static str,
    /// What opens and what closes a level.
    pub levels: &'static [(&'static str, &'static str)],
}

pub const BLOCK: Notation = Notation {
    words: "state initial parallel final enter exit tick when on after always decide use tags link then busy \
            condition template signal done do stay reenter history deep_history previous except fresh else if \
            error async const defer pass within every ? .await elapsed! #[cfg(a)] #[carry_over] 3hz \
            match let is_in! take! raise! Root Self r#type _ => -> ; , : :: . | || && ! = < > # @ 'a 0 -1 1e999 \
            2s 99999999999999999999999999999999999999999h () [] {} \"\" É",
    levels: &[
        ("(", ")"),
        ("[", "]"),
        ("{", "}"),
        ("state S {", "}"),
        ("parallel state P {", "}"),
        ("if a {", "} else { stay }"),
        ("!", ""),
        ("previous else ", ""),
        ("a && (", ")"),
        ("raise!(", ")"),
        ("Vec<", ">"),
    ],
};

pub const JSON: Notation = Notation {
    words: r#"{} [] null true false 0 -1 0.5 1e999 18446744073709551616 "" "Root" "self" "_" "." "0" "a()" "é²" "\ud800" "\u0000" , : " /* // \"#,
    levels: &[
        ("[", "]"),
        (r#"{"type":"not","condition":"#, "}"),
        (r#"{"states":{"S":"#, "}}"),
        (r#"{"function":"abs","args":["#, "]}"),
    ],
};

pub const SCRIPT: Notation = Notation {
    words: r"AND OR NOT not ( ) [ ] [] [a] [self] [9] [é] && ! é \n \u00e9 \\",
    levels: &[("(", ")"), ("NOT ", ""), ("[a] AND (", ")")],
};

/// Strings, words and single marks, each with the space after it.
fn tokens(mut text: &str) -> Vec<&str> {
    let mut found = Vec::new();
    let in_word = |c: char| c.is_alphanumeric() || c == '_';
    while let Some(first) = text.chars().next() {
        let mut escaped = false;
        let closes = |c: char| {
            let literal = std::mem::replace(&mut escaped, false);
            escaped = c == '\\' && !literal;
            c == '"' && !literal
        };
        let length = match first {
            '"' => text[1..].find(closes).map(|at| at + 2),
            _ if in_word(first) => text.find(|c| !in_word(c)),
            _ => Some(first.len_utf8()),
        };
        let rest = text[length.unwrap_or(text.len())..].trim_start();
        found.push(&text[..text.len() - rest.len()]);
        text = rest;
    }
    found
}

fn step(token: &str) -> isize {
    isize::from(token.starts_with(['(', '[', '{']))
        - isize::from(token.starts_with([')', ']', '}']))
}

/// The end of the token at `at`, or of the brackets that it opens.
fn tree_end(found: &[&str], at: usize) -> usize {
    let mut depth = 0;
    let ends = |token: &&str| {
        depth += step(token);
        depth <= 0
    };
    found[at..]
        .iter()
        .position(ends)
        .map_or(found.len(), |last| at + last + 1)
}

/// `text` after one edit. Most keep brackets in pairs, since nothing else gets past a lexer.
pub fn edit(text: &str, notation: &Notation, random: &mut Random) -> String {
    let found = tokens(text);
    let starts: Vec<usize> = (0..found.len())
        .filter(|&at| step(found[at]) >= 0)
        .collect();
    if starts.is_empty() {
        return String::new();
    }
    let [at, other] = [(); 2].map(|()| starts[random.below(starts.len())]);
    let end = tree_end(&found, at);
    let other_end = tree_end(&found, other);
    let join = |from: usize, to: usize| found[from..to].concat();
    let before = join(0, at);
    let own = join(at, end);
    let after = join(end, found.len());
    let word = random.pick(&notation.words.split_whitespace().collect::<Vec<_>>());
    let kind = |token: &str| {
        token.chars().next().map(|c| {
            if c.is_uppercase() {
                'A'
            } else if c.is_lowercase() {
                'a'
            } else {
                c
            }
        })
    };
    match random.below(16) {
        0 => before,
        1 | 2 => {
            let mut open = Vec::new();
            for token in &found[..at] {
                match step(token) {
                    1 => open.push(match &token[..1] {
                        "(" => ')',
                        "[" => ']',
                        _ => '}',
                    }),
                    -1 => drop(open.pop()),
                    _ => {}
                }
            }
            before.chars().chain(open.into_iter().rev()).collect()
        }
        3 | 4 => before + " " + &after,
        5 | 6 if end <= other => format!(
            "{before} {} {} {own} {}",
            join(other, other_end),
            join(end, other),
            join(other_end, found.len())
        ),
        7 => format!("{before} {word} {own}{after}"),
        8 | 9 => format!("{before} {word} {after}"),
        10 => format!("{before}{own} {} {after}", join(other, other_end)),
        11 => {
            let (open, close) = notation.levels[random.below(notation.levels.len())];
            let depth = [1, 2, 3, 8, 31, 40, 62, 120, 129, 600][random.below(10)];
            format!(
                "{before} {}{own}{} {after}",
                open.repeat(depth),
                close.repeat(depth)
            )
        }
        // Like for like still parses, and so reaches the later stages.
        _ => {
            let alike: Vec<usize> = starts
                .into_iter()
                .filter(|&one| kind(found[one]) == kind(found[at]))
                .collect();
            let other = alike[random.below(alike.len())];
            format!("{before} {} {after}", join(other, tree_end(&found, other)))
        }
    }
}

/// `text` with one piece replaced by its like. Such a file loads far more often than a damaged one.
pub fn retuned(text: &str, kinds: &[&[&str]], random: &mut Random) -> String {
    let alike = kinds[random.below(kinds.len())];
    let found = alike.iter().flat_map(|piece| text.match_indices(piece));
    let found: Vec<_> = found.collect();
    let Some(&(at, old)) = found.get(random.below(found.len().max(1))) else {
        return text.to_owned();
    };
    let new = alike[random.below(alike.len())];
    format!("{}{new}{}", &text[..at], &text[at + old.len()..])
}
