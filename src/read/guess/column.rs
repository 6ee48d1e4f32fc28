//! The values that one field has in the sample.

use crate::read::template::Shaper;
use crate::read::time::{Stamp, is_epoch};
use foldhash::HashSet;

#[derive(Default, Clone)]
pub struct Column<'a> {
    pub values: Vec<&'a [u8]>,
}

impl Column<'_> {
    pub fn share(&self, test: impl Fn(&[u8]) -> bool) -> f64 {
        let looked_at = self.values.iter().step_by(self.values.len() / 200 + 1);
        looked_at.clone().filter(|value| test(value)).count() as f64 / looked_at.len().max(1) as f64
    }

    pub fn distinct(&self) -> usize {
        self.values.iter().collect::<HashSet<_>>().len()
    }

    pub fn is_time(&self) -> bool {
        self.share(|value| Stamp::parse(value).is_some() || is_epoch(value)) >= 0.8
    }

    /// Whether it has many values only because of the numbers and ids within its sentences or paths.
    pub fn has_values_within(&self) -> bool {
        const MANY: usize = 30;
        let distinct: HashSet<&[u8]> = self.values.iter().copied().collect();
        let shapes = || {
            let mut shaper = Shaper::default();
            distinct.iter().map(|value| shaper.shape(value).to_vec()).collect::<HashSet<_>>().len()
        };
        let is_wordy = |value: &[u8]| value.starts_with(b"/") || value.iter().filter(|&&byte| byte == b' ').count() > 1;
        distinct.len() > MANY && self.share(is_wordy) > 0.5 && (2..=distinct.len() / 3).contains(&shapes())
    }

    /// Whether its values are the stages of an activity, with both a start and an end among them.
    pub fn is_lifecycle(&self) -> bool {
        const STAGES: [&str; 12] = [
            "start",
            "complete",
            "schedule",
            "assign",
            "reassign",
            "suspend",
            "resume",
            "withdraw",
            "ate_abort",
            "pi_abort",
            "autoskip",
            "manualskip",
        ];
        let is = |value: &[u8], stage: &str| value.eq_ignore_ascii_case(stage.as_bytes());
        self.share(|value| STAGES.iter().any(|stage| is(value, stage))) >= 0.9
            && STAGES[..2].iter().all(|stage| self.values.iter().any(|value| is(value, stage)))
    }
}
