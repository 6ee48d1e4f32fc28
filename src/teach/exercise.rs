//! Exercises. None stores a key to compare with: an answer is graded by running the semantics.

use crate::check::{Switches, Verdict};
use crate::macros::{apply, shared_type};

/// A trace or a semantics, and the verdict that it should get.
#[apply(shared_type)]
pub struct Trial {
    /// For a repair: the trace.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub trace: String,
    /// The semantics.
    #[serde(default)]
    pub switches: Switches,
    /// Any of these will do.
    pub verdicts: Vec<Verdict>,
}

/// What is to be counted.
#[apply(shared_type)]
#[derive(Copy, PartialEq, Eq)]
pub enum Measure {
    /// Instances of an iterative pattern.
    Instances,
    /// Traces that have a path.
    Traces,
    /// A rule's confidence in whole percent.
    Confidence,
}

/// What an exercise asks for.
#[apply(shared_type)]
#[serde(tag = "ask")]
pub enum Question {
    /// The verdict of a trace. The answer is a verdict's name.
    Predict {
        /// The chart.
        chart: String,
        /// The trace.
        trace: String,
        /// The semantics.
        #[serde(default)]
        switches: Switches,
    },
    /// A trace that gets the wanted verdict under each semantics.
    Write {
        /// The chart.
        chart: String,
        /// The verdicts wanted.
        trials: Vec<Trial>,
    },
    /// A chart that gives each trace its wanted verdict.
    Repair {
        /// The faulty chart.
        chart: String,
        /// The traces and their verdicts.
        trials: Vec<Trial>,
    },
    /// A number.
    Count {
        /// The pattern or rule.
        chart: String,
        /// The log.
        traces: String,
        /// What to count.
        measure: Measure,
    },
    /// A shorter or longer pattern with the same instances.
    Equivalent {
        /// The pattern.
        chart: String,
        /// The log.
        traces: String,
        /// Whether the answer must be the longer.
        longer: bool,
    },
}

/// A question with its wording.
#[apply(shared_type)]
pub struct Exercise {
    /// What the student reads.
    pub prompt: String,
    /// What is graded.
    pub question: Question,
}
