//! Times as people and programs write them. No format is asked for, so the numbers and names in a stamp are placed by
//! their shapes; the calendar itself is chrono's.

use super::settings::DateOrder;
use chrono::{Datelike, Month, NaiveDate, Weekday};

pub const SECOND: i64 = 1_000_000_000;
const DAY: i64 = 86_400 * SECOND;
const ORDERS: [DateOrder; 3] = [DateOrder::Dmy, DateOrder::Mdy, DateOrder::Ymd];
/// Zone names that mean one offset wherever they are used, in hours. Other names are passed over.
const ZONES: [(&str, i64); 17] = [
    ("UTC", 0),
    ("GMT", 0),
    ("Z", 0),
    ("WET", 0),
    ("WEST", 1),
    ("BST", 1),
    ("CET", 1),
    ("CEST", 2),
    ("EET", 2),
    ("EEST", 3),
    ("EST", -5),
    ("EDT", -4),
    ("CDT", -5),
    ("MST", -7),
    ("MDT", -6),
    ("PST", -8),
    ("PDT", -7),
];

#[derive(Clone, Copy, PartialEq)]
enum Date {
    Absent,
    Whole(i32, u32, u32),
    /// Month and day.
    Yearless(u32, u32),
    /// Three numbers whose order is open.
    Open([u32; 3]),
}

#[derive(Clone, Copy)]
pub struct Stamp {
    date: Date,
    /// Nanoseconds since midnight in UTC, which may be negative.
    time: Option<i64>,
}

struct Scanner<'a>(&'a [u8]);

impl<'a> Scanner<'a> {
    #[inline]
    fn take(&mut self, keep: impl Fn(&u8) -> bool) -> &'a [u8] {
        let (taken, rest) = self.0.split_at(self.0.iter().take_while(|byte| keep(byte)).count());
        self.0 = rest;
        taken
    }

    /// The digits after one of `marks`, if that comes next.
    #[inline]
    fn digits_after(&mut self, marks: &[u8]) -> Option<&'a [u8]> {
        let [mark, digit, ..] = self.0 else { return None };
        (digit.is_ascii_digit() && marks.iter().any(|other| other == mark)).then(|| {
            self.0 = &self.0[1..];
            self.take(u8::is_ascii_digit)
        })
    }

    /// A zone such as `+02:00`, `-0500` or `+1`, if that comes next.
    fn offset(&mut self) -> Option<i64> {
        let (is_west, digits) = (self.0.starts_with(b"-"), self.digits_after(b"+-")?);
        let (hours, minutes) =
            if digits.len() == 4 { digits.split_at(2) } else { (digits, self.digits_after(b":").unwrap_or(b"")) };
        Some(clock(value(hours), value(minutes), 0)? * if is_west { -1 } else { 1 })
    }
}

#[inline]
fn value(digits: &[u8]) -> u32 {
    digits.iter().take(9).fold(0, |value, digit| value * 10 + u32::from(digit - b'0'))
}

fn fraction(digits: &[u8]) -> i64 {
    const SCALES: [i64; 10] = [0, 100_000_000, 10_000_000, 1_000_000, 100_000, 10_000, 1_000, 100, 10, 1];
    i64::from(value(digits)) * SCALES[digits.len().min(9)]
}

fn clock(hours: u32, minutes: u32, seconds: u32) -> Option<i64> {
    (hours <= 24 && minutes < 60 && seconds <= 60).then(|| i64::from(hours * 3600 + minutes * 60 + seconds) * SECOND)
}

fn full_year(year: u32) -> i32 {
    (year
        + if year < 69 {
            2000
        } else if year < 100 {
            1900
        } else {
            0
        }) as i32
}

impl Stamp {
    /// Strict: anything in `text` that is not part of a date or time makes it none.
    #[inline]
    pub fn parse(text: &[u8]) -> Option<Stamp> {
        Stamp::parse_iso(text).or_else(|| Stamp::parse_any(text))
    }

    /// `2026-01-31T12:00:00.5Z` and its near variants, which most large logs have, by position alone.
    #[inline]
    fn parse_iso(text: &[u8]) -> Option<Stamp> {
        let (&[y0, y1, y2, y3, b'-', m0, m1, b'-', d0, d1, b'T' | b' ', h0, h1, b':', n0, n1, b':', s0, s1], rest) =
            text.split_first_chunk()?
        else {
            return None;
        };
        let digits = [y0, y1, y2, y3, m0, m1, d0, d1, h0, h1, n0, n1, s0, s1].map(|digit| digit.wrapping_sub(b'0'));
        let pair = |nth: usize| u32::from(digits[2 * nth]) * 10 + u32::from(digits[2 * nth + 1]);
        let mut scanner = Scanner(rest);
        let time = clock(pair(4), pair(5), pair(6))? + scanner.digits_after(b".,").map_or(0, fraction);
        let offset = match scanner.0 {
            [] | [b'Z'] => 0,
            _ => scanner.offset().filter(|_| scanner.0.is_empty())?,
        };
        let is_valid = digits.iter().fold(true, |valid, &digit| valid & (digit < 10))
            && (1..=12).contains(&pair(2))
            && (1..=31).contains(&pair(3));
        is_valid.then(|| Stamp {
            date: Date::Whole((pair(0) * 100 + pair(1)) as i32, pair(2), pair(3)),
            time: Some(time - offset),
        })
    }

    fn parse_any(text: &[u8]) -> Option<Stamp> {
        let mut scanner = Scanner(text);
        let (mut numbers, mut count) = ([&[][..]; 3], 0);
        let (mut month, mut time, mut offset) = (None, None, 0);
        while let Some(&byte) = scanner.0.first() {
            if byte.is_ascii_digit() {
                let digits = scanner.take(u8::is_ascii_digit);
                let compact_date = count == 1 && numbers[0].len() >= 6;
                if time.is_none() && compact_date && digits.len() == 6 {
                    let whole = clock(value(&digits[..2]), value(&digits[2..4]), value(&digits[4..]))?;
                    time = Some(whole + scanner.digits_after(b".,").map_or(0, fraction));
                } else if let Some(minutes) = (time.is_none() && digits.len() <= 2)
                    .then(|| scanner.digits_after(if count == 3 { b":.-" } else { b":" }))
                    .flatten()
                {
                    let seconds = scanner.digits_after(if count == 3 { b":.-" } else { b":" }).map_or(0, value);
                    let part = scanner.digits_after(b".,").map(fraction);
                    let part = part.or_else(|| {
                        scanner.digits_after(b":").map(|milli| i64::from(value(milli).min(999)) * 1_000_000)
                    });
                    time = Some(clock(value(digits), value(minutes), seconds)? + part.unwrap_or(0));
                } else if time.is_some() && (digits.len() != 4 || month.is_none()) && count > 0 {
                    return None;
                } else {
                    *numbers.get_mut(count)? = digits;
                    count += 1;
                }
            } else if byte.is_ascii_alphabetic() {
                let word = str::from_utf8(scanner.take(u8::is_ascii_alphabetic)).ok()?;
                let is = |other: &str| word.eq_ignore_ascii_case(other);
                if is("T") || (count > 0 && ["st", "nd", "rd", "th", "at"].into_iter().any(is)) {
                } else if let Some(zone) = ZONES.iter().find(|zone| time.is_some() && is(zone.0)) {
                    offset = zone.1 * 3600 * SECOND;
                } else if is("am") || is("pm") {
                    time = Some(time? % (DAY / 2) + if is("pm") { DAY / 2 } else { 0 });
                } else if let Ok(name) = if is("Sept") { Ok(Month::September) } else { word.parse::<Month>() } {
                    month = Some(name.number_from_month());
                } else if word.parse::<Weekday>().is_err()
                    && !(time.is_some() && word.len() <= 4 && word.ends_with("ST"))
                {
                    return None;
                }
            } else if let Some(written) = (time.is_some() && count > 0).then(|| scanner.offset()).flatten() {
                offset = written;
            } else if matches!(byte, b' ' | b'-' | b'/' | b'.' | b',' | b':' | b'_' | b'[' | b']' | b'\t') {
                scanner.0 = &scanner.0[1..];
            } else {
                return None;
            }
        }
        let [a, b, c] = numbers.map(value);
        let date = match (month, count, numbers[0].len()) {
            (None, 0, _) if time.is_some() => Date::Absent,
            (Some(month), 1, ..=2) => Date::Yearless(month, a),
            (Some(month), 2, 4) => Date::Whole(a as i32, month, b),
            (Some(month), 2, ..=2) => Date::Whole(full_year(b), month, a),
            (None, 1, 6 | 8) if time.is_some() => Date::Whole(full_year(a / 10_000), a / 100 % 100, a % 100),
            (None, 2, ..=2) if time.is_some() => {
                if a > 12 {
                    Date::Yearless(b, a)
                } else {
                    Date::Yearless(a, b)
                }
            }
            (None, 3, 4) => Date::Whole(a as i32, b, c),
            (None, 3, ..=2) if matches!(numbers[2].len(), 2 | 4) => Date::Open([a, b, c]),
            _ => return None,
        };
        let plausible = match date {
            Date::Absent => true,
            Date::Whole(_, month, day) | Date::Yearless(month, day) => {
                (1..=12).contains(&month) && (1..=31).contains(&day)
            }
            Date::Open(numbers) => ORDERS.into_iter().any(|order| arrange(numbers, order).is_some()),
        };
        plausible.then_some(Stamp { date, time: time.map(|time| time - offset) })
    }

    /// Higher for a stamp that says more.
    pub fn completeness(&self) -> usize {
        2 * usize::from(self.time.is_some()) + usize::from(self.date != Date::Absent)
    }
}

fn arrange([a, b, c]: [u32; 3], order: DateOrder) -> Option<NaiveDate> {
    match order {
        DateOrder::Dmy => NaiveDate::from_ymd_opt(full_year(c), b, a),
        DateOrder::Mdy => NaiveDate::from_ymd_opt(full_year(c), a, b),
        DateOrder::Ymd => NaiveDate::from_ymd_opt(full_year(a), b, c),
    }
}

/// The whole and fractional digits of a plain decimal number.
fn decimal(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let mut scanner = Scanner(text);
    let parts = (scanner.take(u8::is_ascii_digit), scanner.digits_after(b".,").unwrap_or(b""));
    (scanner.0.is_empty() && !parts.0.is_empty()).then_some(parts)
}

/// Whether `text` is seconds, or thousandths and so on of them, since 1970, and falls between 2001 and 2096.
pub fn is_epoch(text: &[u8]) -> bool {
    decimal(text)
        .is_some_and(|(whole, _)| matches!(whole.len(), 10 | 13 | 16 | 19) && (b'1'..=b'3').contains(&whole[0]))
}

pub fn is_number(text: &[u8]) -> bool {
    decimal(text.strip_prefix(b"-").unwrap_or(text)).is_some()
}

/// Reads one column of times, in file order. Its values order as the times do; for dates they are nanoseconds.
pub struct Clock {
    pub order: DateOrder,
    /// The orders that fit every open date so far.
    possible: [bool; 3],
    /// The least and greatest first and last number among the open dates.
    spans: [[u32; 2]; 2],
    pub first_open: Option<String>,
    /// Whether numbers count from 1970, as judged by the first.
    epoch: Option<bool>,
    /// For stamps without a year or a date: the last value, and how often the calendar or the clock has come round.
    previous: i64,
    turns: i32,
}

impl Clock {
    pub fn new(order: DateOrder) -> Self {
        Clock {
            order,
            possible: [true; 3],
            spans: [[u32::MAX, 0]; 2],
            first_open: None,
            epoch: None,
            previous: 0,
            turns: 0,
        }
    }

    pub fn start_file(&mut self) {
        (self.previous, self.turns) = (0, 0);
    }

    pub fn read(&mut self, text: &[u8]) -> Option<i64> {
        let Some(Stamp { date, time }) = Stamp::parse(text) else { return self.number(text) };
        let mut come_round = |value: i64, half: i64| {
            let jump = value - std::mem::replace(&mut self.previous, value);
            self.turns += i32::from(jump < -half) - i32::from(jump > half && self.turns > 0);
            self.turns
        };
        let date = match date {
            Date::Absent => {
                return Some(time?.saturating_add(i64::from(come_round(time?, DAY / 2)).saturating_mul(DAY)));
            }
            Date::Whole(year, month, day) => NaiveDate::from_ymd_opt(year, month, day)?,
            // Every fourth year, so that 29 February exists.
            Date::Yearless(month, day) => {
                NaiveDate::from_ymd_opt(1904 + 4 * come_round(month.into(), 6).min(80), month, day)?
            }
            Date::Open(numbers) => {
                self.first_open.get_or_insert_with(|| String::from_utf8_lossy(text).into_owned());
                self.possible
                    .iter_mut()
                    .zip(ORDERS)
                    .for_each(|(fits, order)| *fits &= arrange(numbers, order).is_some());
                for (span, number) in self.spans.iter_mut().zip([numbers[0], numbers[2]]) {
                    *span = [span[0].min(number), span[1].max(number)];
                }
                arrange(numbers, self.order)?
            }
        };
        Some(i64::from(date.num_days_from_ce() - 719_163).saturating_mul(DAY).saturating_add(time.unwrap_or(0)))
    }

    fn number(&mut self, text: &[u8]) -> Option<i64> {
        let written: f64 =
            str::from_utf8(text).ok()?.replace(',', ".").parse().ok().filter(|number: &f64| number.is_finite())?;
        if !*self.epoch.get_or_insert_with(|| is_epoch(text)) {
            // The bits of a float, turned so that they order as it does.
            let bits = written.to_bits() as i64;
            return Some(if bits < 0 { -(bits & i64::MAX) } else { bits });
        }
        let Some((whole, part)) = decimal(text) else { return Some((written * 1e9) as i64) };
        let unit = 10i64.pow(9 - 3 * (whole.len().saturating_sub(9) / 3).min(3) as u32);
        let whole: i64 = str::from_utf8(whole).ok()?.parse().ok()?;
        Some(whole.saturating_mul(unit).saturating_add(fraction(part) / (SECOND / unit)))
    }

    /// The orders that the whole column allows. Two-digit years come first only if that number varies less than the last.
    pub fn fitting_orders(&self) -> Vec<DateOrder> {
        let [first, last] = self.spans.map(|[least, most]| most.saturating_sub(least));
        let year_first = first < last || !(self.possible[0] || self.possible[1]);
        ORDERS
            .into_iter()
            .zip(self.possible)
            .filter(|&(order, fits)| fits && (order != DateOrder::Ymd || year_first))
            .map(|fit| fit.0)
            .collect()
    }
}
