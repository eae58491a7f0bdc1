//! ISO 8601 in, Unicode date patterns out. The fields are shown as written, so no date ever shifts.

use super::{Locale, Named, Width};

const DAY_MS: i64 = 86_400_000;

#[derive(Debug, Default)]
struct Moment {
    year: i64,
    month: i64,
    day: i64,
    hour: i64,
    minute: i64,
    second: i64,
    millisecond: i64,
    /// Minutes east of UTC.
    offset: Option<i64>,
}

/// `value`, an ISO 8601 date, time or both, in a Unicode date pattern. The pattern `ISO` gives UTC.
pub fn format_date(value: &str, pattern: &str, locale: &dyn Locale) -> Option<String> {
    let moment = Moment::parse(value.trim())?;
    if pattern == "ISO" {
        return Some(timestamp(moment.unix_ms()));
    }
    // Beside a month, `D` can only be the slip `YYYY-MM-DD`, and not the day of the year.
    let has_month = pattern.contains('M');
    let (mut out, mut quoted, mut chars) = (String::new(), false, pattern.chars().peekable());
    while let Some(letter) = chars.next() {
        if letter == '\'' {
            match chars.next_if_eq(&'\'') {
                Some(quote) => out.push(quote),
                None => quoted = !quoted,
            }
        } else if quoted || !letter.is_ascii_alphabetic() {
            out.push(letter);
        } else {
            let count = 1 + std::iter::from_fn(|| chars.next_if_eq(&letter)).count();
            match moment.field(if letter == 'D' && has_month { 'd' } else { letter }, count.min(9), locale) {
                Some(text) => out.push_str(&text),
                None => out.extend(std::iter::repeat_n(letter, count)),
            }
        }
    }
    Some(out)
}

/// Milliseconds since 1970 as RFC 3339, in UTC.
pub fn timestamp(unix_ms: i64) -> String {
    let (days, ms) = (unix_ms.div_euclid(DAY_MS), unix_ms.rem_euclid(DAY_MS));
    let mut year = 1971 + (days * 400).div_euclid(146_097);
    while unix_days(year, 1, 1) > days {
        year -= 1;
    }
    let month = (1..=12).rfind(|&month| unix_days(year, month, 1) <= days).unwrap_or(1);
    let day = days - unix_days(year, month, 1) + 1;
    let (hour, minute, second) = (ms / 3_600_000, ms / 60_000 % 60, ms / 1000 % 60);
    format!("{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}.{:03}Z", ms % 1000)
}

/// Days since 1970. Month 13 is the next January.
fn unix_days(year: i64, month: i64, day: i64) -> i64 {
    // Counting from March puts the leap day last.
    let (year, month) = if month <= 2 { (year - 1, month + 9) } else { (year, month - 3) };
    let leap_days = year.div_euclid(4) - year.div_euclid(100) + year.div_euclid(400);
    year * 365 + leap_days + (153 * month + 2) / 5 + day - 719_469
}

/// Takes `prefix` and then exactly `digits` digits off the front of `text`.
fn take(text: &mut &str, prefix: &str, digits: usize) -> Option<i64> {
    let (number, rest) = text.strip_prefix(prefix)?.split_at_checked(digits)?;
    let value =
        number.bytes().try_fold(0, |sum, c| c.is_ascii_digit().then(|| sum * 10 + i64::from(c - b'0')))?;
    *text = rest;
    Some(value)
}

impl Moment {
    fn parse(mut text: &str) -> Option<Self> {
        let mut moment = Self { year: 1970, month: 1, day: 1, ..Self::default() };
        if text.as_bytes().get(2) != Some(&b':') {
            (moment.year, moment.month) = (take(&mut text, "", 4)?, take(&mut text, "-", 2)?);
            moment.day = take(&mut text, "-", 2).unwrap_or(1);
            text = text.strip_prefix(['T', 't', ' ']).unwrap_or(text);
        }
        if let Some(hour) = take(&mut text, "", 2) {
            moment.hour = hour;
            moment.minute = take(&mut text, ":", 2).unwrap_or(0);
            moment.second = take(&mut text, ":", 2).unwrap_or(0);
        }
        if let Some(fraction) = text.strip_prefix(['.', ',']) {
            text = fraction;
            let digits = std::iter::from_fn(|| take(&mut text, "", 1));
            moment.millisecond = digits.enumerate().map(|(at, n)| n * [100, 10, 1, 0][at.min(3)]).sum();
        }
        moment.offset = match text.split_at_checked(1) {
            None if text.is_empty() => None,
            Some(("Z" | "z", "")) => Some(0),
            Some((sign @ ("+" | "-"), mut rest)) => {
                let hours = take(&mut rest, "", 2).filter(|hours| *hours < 24)?;
                let minutes = take(&mut rest, ":", 2).or_else(|| take(&mut rest, "", 2)).unwrap_or(0);
                Some(rest.is_empty().then_some((hours * 60 + minutes) * if sign == "-" { -1 } else { 1 })?)
            }
            _ => return None,
        };
        moment.exists().then_some(moment)
    }

    fn exists(&self) -> bool {
        let date = (1..=12).contains(&self.month) && self.day >= 1;
        let time = self.hour < 24 && self.minute < 60 && self.second <= 60;
        date && time && self.days() < unix_days(self.year, self.month + 1, 1)
    }

    fn days(&self) -> i64 {
        unix_days(self.year, self.month, self.day)
    }

    fn unix_ms(&self) -> i64 {
        let minutes = self.hour * 60 + self.minute - self.offset.unwrap_or(0);
        self.days() * DAY_MS + (minutes * 60 + self.second) * 1000 + self.millisecond
    }

    fn field(&self, letter: char, count: usize, locale: &dyn Locale) -> Option<String> {
        let width = match count {
            4 => Width::Long,
            5 => Width::Narrow,
            _ => Width::Short,
        };
        let name = |part, alone| Some(locale.name(part, width, alone));
        let weekday = (self.days() + 3).rem_euclid(7);
        let number = match (letter, count) {
            ('y' | 'Y', 2) => self.year % 100,
            ('y' | 'Y' | 'u', _) => self.year,
            ('Q' | 'q', 3..) => return Some(format!("Q{}", (self.month + 2) / 3)),
            ('Q' | 'q', _) => (self.month + 2) / 3,
            ('M' | 'L', 3..) => return name(Named::Month(self.month as u8 - 1), letter == 'L'),
            ('M' | 'L', _) => self.month,
            ('d', _) => self.day,
            ('D', _) => self.days() - unix_days(self.year, 1, 0),
            ('E', _) | ('e' | 'c', 3..) => return name(Named::Weekday(weekday as u8), letter == 'c'),
            ('a', _) => {
                return Some(locale.name(Named::DayPeriod(self.hour as u8 / 12), Width::Short, false));
            }
            ('h', _) => (self.hour + 11) % 12 + 1,
            ('H', _) => self.hour,
            ('k', _) => (self.hour + 23) % 24 + 1,
            ('K', _) => self.hour % 12,
            ('m', _) => self.minute,
            ('s', _) => self.second,
            ('S', _) => return Some(format!("{:03}000000", self.millisecond)[..count].into()),
            ('X' | 'x' | 'Z' | 'z' | 'O', _) => return Some(self.zone(letter, count)),
            _ => return None,
        };
        Some(format!("{number:0count$}"))
    }

    fn zone(&self, letter: char, count: usize) -> String {
        let Some(offset) = self.offset else { return String::new() };
        let (sign, hours, minutes) =
            (if offset < 0 { '-' } else { '+' }, offset.abs() / 60, offset.abs() % 60);
        match (letter, count) {
            ('X', _) | ('Z', 5) if offset == 0 => "Z".into(),
            ('z' | 'O', _) | ('Z', 4) if offset == 0 => "GMT".into(),
            ('z' | 'O', ..=3) if minutes == 0 => format!("GMT{sign}{hours}"),
            ('z' | 'O', ..=3) => format!("GMT{sign}{hours}:{minutes:02}"),
            ('z' | 'O', _) | ('Z', 4) => format!("GMT{sign}{hours:02}:{minutes:02}"),
            ('X' | 'x', 1) if minutes == 0 => format!("{sign}{hours:02}"),
            ('X' | 'x', 3) | (_, 5) => format!("{sign}{hours:02}:{minutes:02}"),
            _ => format!("{sign}{hours:02}{minutes:02}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn timestamps_read_back() {
        assert_eq!(timestamp(1_709_251_199_007), "2024-02-29T23:59:59.007Z");
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..5_000 {
            let ms = random.i64(-60_000_000_000_000..250_000_000_000_000);
            assert_eq!(Moment::parse(&timestamp(ms)).unwrap().unix_ms(), ms);
        }
    }

    #[test]
    fn what_is_no_date_is_refused() {
        for text in
            ["", "2025-02-29", "2025-13-01", "2025-01-01T24:00", "2025-01-01é", "tomorrow", "1700000000"]
        {
            assert!(Moment::parse(text).is_none(), "{text}");
        }
    }
}
