//! The sizes past which input is refused, so that the compiler never hangs or runs out of stack.

/// States in one machine, not counting the root.
pub const STATES: usize = 4096;
/// Levels of states below the root.
pub const LEVELS: usize = 32;
/// Levels of arrays and objects in a JSON file, and of brackets in a line of script.
pub const JSON_NESTING: usize = 128;
/// Bytes in one included file.
pub const FILE_BYTES: usize = 16 << 20;
/// Levels of brackets in a block, and of decisions in one target.
pub const BLOCK_NESTING: usize = 128;
/// Tokens in one piece of Rust that syn is given. A longer piece is passed on unparsed.
pub const PARSED_TOKENS: usize = 512;
/// Levels of recursion in one piece of Rust that syn is given. A deeper piece is passed on unparsed.
pub const PARSED_DEPTH: usize = 48;
/// Tests in one guard, once its named conditions are written out.
pub const GUARD_TERMS: usize = 4096;
/// Tests and targets in one machine, once its conditions and templates are written out.
pub const EXPANDED_TERMS: usize = 250_000;
/// States entered, added up over every target of one machine.
pub const PLANNED_ENTRIES: usize = 1_000_000;
/// `after` transitions in one state of a reloadable file.
pub const RULE_TIMERS: usize = 32;
/// Fields, times and numbers that one live machine holds, with those that its stacks and its history can.
pub const LIVE_VALUES: usize = 1 << 20;
/// Requests in one machine.
pub const REQUESTS: usize = 255;
/// Subsets in one machine.
pub const SUBSETS: usize = 255;
/// Links in one machine.
pub const LINKS: usize = 65_000;
/// The work of finding routes: states and links, times requests, times subsets.
pub const ROUTES: usize = 4_000_000;
/// The largest number that `limits { .. }` takes.
pub const CAPACITY: usize = 65_535;

/// Different predicates of `#[cfg]` in one call of the macro. Each is one more level of rustc's 128 for macros.
pub const PREDICATES: usize = 96;
/// Tokens of used machines, and bytes of used files, added up over every use in one machine.
pub const USED_SIZE: usize = 16 << 20;
/// Machines from other modules or crates in one call of the macro. Each is three more levels of rustc's 128 for macros.
pub const FETCHED: usize = 32;
/// Interruptions that can be suspended at once in stacks that are inside each other.
pub const SUSPENDED: usize = 65_535;

/// Configurations that the search of one proof may find.
pub const CONFIGURATIONS: usize = 100_000;
/// For each of those that it may find: the numbers that a search may store, also for each place in a call at which it
/// has a choice, and the steps that it may run. While a list grows, it takes twice its memory.
pub const SEARCHED_WORDS: usize = 800;
pub const SEARCHED_STEPS: usize = 3000;
/// Numbers that a machine takes when it is played without its Rust.
pub const PLAYED_WORDS: usize = 1 << 18;
