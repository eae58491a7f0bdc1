use std::ops::Range;
use std::str::FromStr;

use fixed_decimal::{Decimal, SignedRoundingMode, UnsignedRoundingMode};
use icu_calendar::Gregorian;
use icu_datetime::fieldsets::enums::CompositeDateTimeFieldSet;
use icu_datetime::input::{Date, DateTime, Time};
use icu_datetime::pattern::{DateTimePattern, FixedCalendarDateTimeNames};
use icu_decimal::DecimalFormatter;
use icu_decimal::options::GroupingStrategy;
use icu_experimental::dimension::currency::formatter::CurrencyFormatter;
use icu_plurals::PluralRules;
use writeable::TryWriteable;

use super::{Locale, Named, NumberStyle, Width};
use crate::diagnostic::{Code, Diagnostic, excerpt};

/// A locale from the data that ICU4X compiles in. The default is `en-US`.
#[derive(Debug, Clone)]
pub struct Icu(icu_locale_core::Locale);

impl Default for Icu {
    fn default() -> Self {
        Self(icu_locale_core::locale!("en-US"))
    }
}

impl FromStr for Icu {
    type Err = Diagnostic;

    fn from_str(tag: &str) -> Result<Self, Diagnostic> {
        tag.replace('_', "-").parse().map(Self).map_err(|_| {
            let message = format!("`{}` is not a language tag", excerpt(tag));
            Diagnostic::fault(Code::InvalidValue, message, "Write one like en-US or de.")
        })
    }
}

impl Icu {
    fn plain(&self, value: f64, decimals: Option<u8>, grouping: bool) -> Option<String> {
        let grouping = if grouping { GroupingStrategy::Auto } else { GroupingStrategy::Never };
        let formatter = DecimalFormatter::try_new((&self.0).into(), grouping.into()).ok()?;
        Some(formatter.format(&rounded(value, decimals)?).to_string())
    }

    fn money(&self, value: f64, code: &str, style: NumberStyle) -> Option<String> {
        let formatter =
            CurrencyFormatter::try_new_symbol((&self.0).into(), code.parse().ok()?, Default::default())
                .ok()?;
        let one = formatter.format_fixed_decimal(&1.into()).to_string();
        let usual = one.chars().filter(|c| c.is_numeric()).count() as u8 - 1;
        let decimals = Some(style.decimals.unwrap_or(usual));
        let mut text = formatter.format_fixed_decimal(&rounded(value, decimals)?).to_string();
        // ICU4X's currency formatter has no option for either, so the digits are written again.
        if decimals != Some(usual) || !style.grouping {
            text.replace_range(digits(&text)?, &self.plain(value.abs(), decimals, style.grouping)?);
        }
        Some(text)
    }

    fn date_name(&self, part: Named, width: Width, alone: bool) -> Option<String> {
        // 1 January 2024 was a Monday.
        let (letter, month, day, hour) = match part {
            Named::Month(month) => (if alone { "L" } else { "M" }, month + 1, 1, 0),
            Named::Weekday(day) => (if alone { "c" } else { "E" }, 1, day + 1, 0),
            Named::DayPeriod(half) => ("a", 1, 1, 9 + 12 * half),
        };
        let count = match width {
            Width::Short => 3,
            Width::Long => 4,
            Width::Narrow => 5,
        };
        let pattern: DateTimePattern = letter.repeat(count).parse().ok()?;
        let date = Date::try_new_gregorian(2024, month, day).ok()?;
        let moment = DateTime { date, time: Time::try_new(hour, 0, 0, 0).ok()? };
        let mut names =
            FixedCalendarDateTimeNames::<Gregorian, CompositeDateTimeFieldSet>::try_new((&self.0).into())
                .ok()?;
        Some(names.include_for_pattern(&pattern).ok()?.format(&moment).try_write_to_string().ok()?.into())
    }
}

// Compiled data falls back to the root locale, so none of these look-ups fails.
impl Locale for Icu {
    fn number(&self, value: f64, style: NumberStyle) -> String {
        match style.currency {
            Some(code) => self.money(value, code, style),
            None => self.plain(value, style.decimals, style.grouping),
        }
        .unwrap_or_default()
    }

    fn plural(&self, value: f64) -> String {
        let rules = PluralRules::try_new_cardinal((&self.0).into()).ok();
        let category = rules.zip(rounded(value, None)).map(|(rules, value)| rules.category_for(&value));
        category.map_or_else(|| "other".into(), |category| format!("{category:?}").to_lowercase())
    }

    fn name(&self, part: Named, width: Width, alone: bool) -> String {
        self.date_name(part, width, alone).unwrap_or_default()
    }
}

fn rounded(value: f64, decimals: Option<u8>) -> Option<Decimal> {
    let mut decimal: Decimal = value.to_string().parse().ok()?;
    let mode = SignedRoundingMode::Unsigned(UnsignedRoundingMode::HalfExpand);
    decimal.round_with_mode(-i16::from(decimals.unwrap_or(3)), mode);
    if decimals.is_none() {
        decimal.trim_end();
    }
    Some(decimal)
}

fn digits(text: &str) -> Option<Range<usize>> {
    let (last, digit) = text.rmatch_indices(char::is_numeric).next()?;
    Some(text.find(char::is_numeric)?..last + digit.len())
}
