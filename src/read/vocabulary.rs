//! What fields are commonly called.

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
