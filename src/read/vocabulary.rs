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
    "textpayload",
    "messagetemplate",
    "renderedmessage",
    "shortmessage",
    "logmessage",
    "content",
    "clientrequesturi",
    "requesturi",
    "uri",
    "path",
    "urlpath",
    "url",
    "requesturl",
    "requestpath",
    "page",
    "method",
    "call",
    "function",
    "op",
    "verb",
    "command",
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
pub const MESSAGE: &[&str] = &[
    "message",
    "msg",
    "fieldsmessage",
    "textpayload",
    "renderedmessage",
    "shortmessage",
    "logmessage",
    "content",
    "log",
    "text",
    "body",
    "m",
];
pub const PATH: &[&str] =
    &["clientrequesturi", "requesturi", "uri", "path", "urlpath", "url", "requesturl", "requestpath"];
pub const CLIENT: &[&str] = &[
    "client",
    "clientip",
    "remoteaddr",
    "remoteip",
    "remotehost",
    "ip",
    "cip",
    "remoteaddress",
    "clienthost",
    "clientaddr",
    "idorigh",
    "fwd",
];
pub const FORWARDED: &[&str] =
    &["forwardedfor", "xforwardedfor", "httpxforwardedfor", "csxforwardedfor", "xff", "xrealip", "cfconnectingip"];
/// Members of an object within a message that say what it is about.
pub const TELLING: &[&str] =
    &["event", "eventtype", "type", "action", "op", "operation", "route", "command", "cmd", "method"];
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
const ACTORS: &[&str] = &["client", "customer", "logstream", "pid", "process", "thread", "tid", "user"];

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
    // `request.id` and `user.name` identify something, whereas `request.url` and `trace[].file` do not.
    if let Some((_, last)) = name.rsplit_once('.')
        && key_prior(last) < 1.0
        && rank(&["name", "address", "ip", "email", "login", "value"], last).is_none()
    {
        return key_prior(last);
    }
    let says_id = name.split(['_', ' ', '-']).any(|word| word.eq_ignore_ascii_case("id"));
    let name = plain(name);
    let has = |words: &[&str]| words.iter().any(|word| name.contains(word));
    let numbered = says_id || ["id", "nr", "no", "number", "key"].iter().any(|ending| name.ends_with(ending));
    match (has(IDENTIFIED), numbered || has(ACTORS)) {
        (true, _) => 4.0,
        (false, true) => 2.0,
        (false, false) => 0.5,
    }
}

/// Whether a field of this name holds the event, unless its values show otherwise.
pub fn surely_names_events(name: &str) -> bool {
    let first_path = EVENT.iter().position(|known| *known == PATH[0]).unwrap_or(0);
    rank(&EVENT[..first_path], name).is_some() || rank(&["log", "body", "mt", "m"], name).is_some()
}

pub fn hints_at_time(name: &str) -> bool {
    let name = plain(name);
    ["time", "date", "datum", "zeit", "fecha"].iter().any(|word| name.contains(word)) && !name.contains("update")
}

/// Whether a field of this name tells how much, how well or when. Such a field is never a key.
pub fn is_measure(name: &str) -> bool {
    const NAMES: &str = "level severity priority status code result method price amount total sum cost balance quantity qty \
        weight size bytes length len count score rate percent progress duration elapsed latency took time ms seconds line \
        packets pkts version offset retries attempt attempts timeout";
    let camel_word = name.rfind(char::is_uppercase).filter(|&at| name[at..].contains(char::is_lowercase));
    let last_word = &name[name.rfind(['.', '_', '-', ' ', ':']).map(|at| at + 1).max(camel_word).unwrap_or(0)..];
    NAMES.split(' ').any(|known| known.eq_ignore_ascii_case(last_word))
        || is_calendar_word(name)
        || duration_unit(name).is_some()
}

/// Whether it is one of the words that hold an English sentence together.
pub fn is_small_word(word: &str) -> bool {
    matches!(
        word,
        "the"
            | "to"
            | "for"
            | "from"
            | "in"
            | "of"
            | "on"
            | "by"
            | "with"
            | "as"
            | "at"
            | "is"
            | "was"
            | "not"
            | "has"
            | "and"
    )
}

/// How the name ends of a field whose values have nothing in common but their length.
pub const UNNAMED_ID: &str = "-character id";

/// Whether a field of this name tells who is at work.
pub fn is_actor(name: &str) -> bool {
    let name = plain(name);
    ACTORS.iter().any(|word| name.contains(word))
}

/// The name of a month or a weekday.
pub fn is_calendar_word(word: &str) -> bool {
    word.parse::<chrono::Month>().is_ok() || word.parse::<chrono::Weekday>().is_ok()
}

#[inline]
pub fn is_level(word: &str) -> bool {
    let mut lower = [0; 11];
    let Some(lower) = lower.get_mut(..word.len()) else { return false };
    lower.iter_mut().zip(word.bytes()).for_each(|(lower, byte)| *lower = byte | 0x20);
    matches!(
        word,
        "V" | "D" | "I" | "W" | "E" | "F" | "LOG" | "STATEMENT" | "DETAIL" | "HINT" | "CONTEXT" | "Note" | "System"
    ) || matches!(
        &*lower,
        b"info"
            | b"warn"
            | b"error"
            | b"debug"
            | b"warning"
            | b"trace"
            | b"fatal"
            | b"notice"
            | b"severe"
            | b"critical"
            | b"crit"
            | b"alert"
            | b"emerg"
            | b"panic"
            | b"fine"
            | b"finer"
            | b"finest"
            | b"inf"
            | b"wrn"
            | b"err"
            | b"dbg"
            | b"ftl"
            | b"vrb"
            | b"verbose"
            | b"information"
            | b"dbug"
            | b"trce"
            | b"fail"
            | b"erro"
            | b"debu"
    )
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

/// Whether a value of such a field says that the event went wrong.
pub fn is_failure(outcome: Outcome, value: &str) -> bool {
    const WORDS: [&str; 9] = ["error", "err", "fatal", "fail", "failed", "failure", "timeout", "panic", "critical"];
    match (outcome, value.parse::<i64>()) {
        (Outcome::Status, Ok(code)) => (400..600).contains(&code),
        (Outcome::ExitCode | Outcome::Errno, Ok(code)) => code != 0,
        (Outcome::Errno, _) if value.starts_with('E') && value.bytes().all(|byte| byte.is_ascii_uppercase()) => true,
        _ => WORDS.iter().any(|word| word.eq_ignore_ascii_case(value)),
    }
}

/// A unit of time, in nanoseconds.
pub fn time_unit(word: &[u8]) -> Option<i64> {
    Some(match word {
        b"ns" | b"nanos" => 1,
        b"us" | b"micros" | b"\xc2\xb5s" => 1_000,
        b"ms" | b"msec" | b"msecs" | b"millis" | b"milliseconds" => 1_000_000,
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
