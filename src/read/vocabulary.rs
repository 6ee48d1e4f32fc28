//! What fields are commonly called.

use crate::error::{Result, SettingError};
use crate::log::{Field, Fields, Origin, Outcome, SECOND};

/// Names for each part, the most telling first, in lower case and without punctuation.
pub const EVENT: &[&str] = &[
    "conceptname",
    "activity",
    "activityname",
    "event",
    "eventname",
    "eventtype",
    "eventaction",
    "eventtemplate",
    "action",
    "operation",
    "operationname",
    "task",
    "taskname",
    "step",
    "vorgang",
    "aktivität",
    "aktivitaet",
    "activité",
    "actividad",
    "message",
    "msg",
    "fieldsmessage",
    "content",
    "clientrequesturi",
    "requesturi",
    "uri",
    "path",
    "urlpath",
    "url",
    "page",
    "method",
    "call",
    "function",
    "op",
    "label",
    "log",
    "text",
    "body",
    "mt",
    "m",
    "stage",
    "phase",
    "status",
    "state",
    "name",
    "type",
];
/// Event fields that hold prose, and those that hold the paths of a web site.
pub const MESSAGE: &[&str] = &["message", "msg", "fieldsmessage", "content", "log", "text", "body", "m"];
pub const PATH: &[&str] = &["clientrequesturi", "requesturi", "uri", "path", "urlpath", "url"];
pub const CLIENT: &[&str] = &["client", "clientip", "remoteaddr", "remoteip", "remotehost", "ip", "cip"];
pub const CALLER: &[&str] = &["caller", "sender", "from", "source", "src"];
pub const CALLEE: &[&str] = &["callee", "receiver", "recipient", "to", "target", "destination", "dst"];
pub const COMPONENT: &[&str] = &["callee", "component", "service", "servicename", "container", "syslogidentifier"];
pub const TIME: &[&str] = &[
    "timetimestamp",
    "timestamp",
    "datetime",
    "time",
    "ts",
    "eventtime",
    "starttimestamp",
    "starttime",
    "startdate",
    "start",
    "date",
    "realtimetimestamp",
    "edgestarttimestamp",
    "completetimestamp",
    "endtime",
    "createdat",
    "when",
    "t",
];
pub const END_TIME: &[&str] =
    &["completetimestamp", "endtimestamp", "endtime", "enddate", "end", "completedat", "finishedat"];
/// Names that say outright that a field is the trace key.
pub const TRACE: &[&str] =
    &["caseconceptname", "caseid", "case", "traceid", "trace", "casenr", "caseno", "casenumber", "fallid"];
const IDENTIFIED: &[&str] = &[
    "blk",
    "block",
    "case",
    "conn",
    "correlation",
    "instance",
    "job",
    "order",
    "req",
    "session",
    "task",
    "ticket",
    "trace",
    "transaction",
    "tx",
    "visit",
    "workflow",
];
const ACTORS: &[&str] = &["client", "customer", "pid", "process", "thread", "tid", "user"];

pub fn plain(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The rank of `name` among `names`. A nested field also goes by its last part, ranked after every whole name.
pub fn rank(names: &[&str], name: &str) -> Option<usize> {
    let find = |name: &str| names.iter().position(|known| *known == plain(name));
    find(name).or_else(|| Some(names.len() + find(name.rsplit_once('.')?.1)?))
}

/// How much a name suggests that its values tell traces apart.
pub fn key_prior(name: &str) -> f64 {
    let name = plain(name);
    let has = |words: &[&str]| words.iter().any(|word| name.contains(word));
    let numbered = ["id", "nr", "no", "number", "key"].iter().any(|ending| name.ends_with(ending));
    match (has(IDENTIFIED), numbered || has(ACTORS)) {
        (true, _) => 4.0,
        (false, true) => 2.0,
        (false, false) => 0.5,
    }
}

/// Whether a table's cell reads like the name of a column that matters.
pub fn is_heading(cell: &str) -> bool {
    [TRACE, &EVENT[..9], &TIME[..11], &["caller", "callee", "message"]].iter().any(|names| rank(names, cell).is_some())
}

/// The field with this name in any letter case, or with this column number from 1.
pub fn find(fields: &Fields, name: &str) -> Option<Field> {
    let wanted = plain(name);
    let named = || fields.all().filter(|&field| fields.origin(field) != Origin::Expression);
    let own = || named().filter(|&field| fields.origin(field) == Origin::Record);
    named()
        .find(|&field| fields.name(field) == name)
        .or_else(|| own().nth(name.parse::<usize>().ok()?.checked_sub(1)?))
        .or_else(|| named().find(|&field| !wanted.is_empty() && plain(fields.name(field)) == wanted))
}

pub fn require(fields: &Fields, name: &str) -> Result<Field> {
    find(fields, name).ok_or_else(|| {
        let named = fields.all().filter(|&field| matches!(fields.origin(field), Origin::Record | Origin::Message));
        let fields = named.map(|field| fields.name(field).to_owned()).collect();
        SettingError::NoSuchField { name: name.into(), fields }.into()
    })
}

/// The one field with this name, or else the fields that `+` joins in it.
pub fn require_all(fields: &Fields, names: &str) -> Result<Vec<Field>> {
    match fields.names.find(names).filter(|&field| fields.origin(field) != Origin::Expression) {
        Some(field) => Ok(vec![field]),
        None => names.split('+').map(|name| require(fields, name.trim())).collect(),
    }
}

/// What a field of this name says about how an event went.
pub fn outcome(name: &str) -> Option<Outcome> {
    const NAMES: [(Outcome, &[&str]); 4] = [
        (Outcome::Level, &["level", "loglevel", "levelname", "lvl", "severity", "severitytext"]),
        (Outcome::Status, &["status", "statuscode", "httpstatus", "responsecode", "result", "outcome", "code"]),
        (Outcome::ExitCode, &["exit", "exitcode", "exitstatus", "returncode", "rc"]),
        (Outcome::Errno, &["errno", "errorcode", "errcode"]),
    ];
    NAMES.into_iter().find(|(_, names)| rank(names, name).is_some()).map(|found| found.0)
}

/// A unit of time, in nanoseconds.
pub fn time_unit(word: &[u8]) -> Option<i64> {
    Some(match word {
        b"ns" | b"nanos" => 1,
        b"us" | b"micros" | b"\xc2\xb5s" => 1_000,
        b"ms" | b"msec" | b"millis" | b"milliseconds" => 1_000_000,
        b"s" | b"sec" | b"secs" | b"second" | b"seconds" => SECOND,
        b"min" | b"minutes" => 60 * SECOND,
        _ => return None,
    })
}

/// If a field of this name holds how long an event took: the unit that the name gives, if any.
pub fn duration_unit(name: &str) -> Option<Option<i64>> {
    const NAMES: &[&str] = &["duration", "elapsed", "latency", "took", "responsetime", "requesttime", "timetaken"];
    let name = plain(name.rsplit('.').next()?);
    let rest = NAMES.iter().find_map(|known| name.strip_prefix(known))?.trim_start_matches("time");
    if rest.is_empty() { Some(None) } else { time_unit(rest.as_bytes()).map(Some) }
}
