//! The few facts about a language that the formatting functions need.
//!
//! Natively they come from ICU4X (`Icu`, with the `icu` feature), and in a browser from its `Intl`.

mod date;
#[cfg(feature = "icu")]
mod icu;

pub use date::{format_date, timestamp};
#[cfg(feature = "icu")]
pub use icu::Icu;

/// How to write a number.
#[derive(Debug, Clone, Copy)]
pub struct NumberStyle<'a> {
    /// Exactly this many. Otherwise the currency's own, or up to three.
    pub decimals: Option<u8>,
    /// Whether thousands are separated.
    pub grouping: bool,
    /// An ISO 4217 code: three capital letters.
    pub currency: Option<&'a str>,
}

/// A part of a date that has a name.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Named {
    /// 0 is January.
    Month(u8),
    /// 0 is Monday.
    Weekday(u8),
    /// 0 is before noon, 1 after.
    DayPeriod(u8),
}

/// The length of a name: `Jan`, `January` or `J`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs, reason = "the variants are their own description")]
pub enum Width {
    Short,
    Long,
    Narrow,
}

/// A language and region.
pub trait Locale: Send + Sync {
    /// A finite number, with halves rounded away from zero.
    fn number(&self, value: f64, style: NumberStyle) -> String;

    /// The plural category of a finite number: `zero`, `one`, `two`, `few`, `many` or `other`.
    fn plural(&self, value: f64) -> String;

    /// A name as it stands inside a date, or `alone`, which differs where names are inflected.
    fn name(&self, part: Named, width: Width, alone: bool) -> String;
}
