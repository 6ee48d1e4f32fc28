//! Layouts that some program fixes, as data. Each has a simulated sample, which a test reads.

use super::pattern::{self, KnownLines};
use super::{Format, Layout, Parts};
use crate::read::settings::compile;

const fn lines(name: &'static str, title: &'static str, parts: Parts, known: KnownLines) -> Format {
    Format { name, title, layout: Layout::Fixed(parts), known_lines: Some(known), ..pattern::FORMAT }
}

const fn requests(name: &'static str, title: &'static str, clues: &'static [&str], expression: &'static str) -> Format {
    let known = KnownLines { clues, expression, has_long_records: false };
    Format { actions: false, ..lines(name, title, Parts::of("client", "path").timed("time"), known) }
}

const fn messages(
    name: &'static str,
    title: &'static str,
    parts: Parts,
    clues: &'static [&str],
    expression: &'static str,
) -> Format {
    let parts = Parts { event: Some("message"), templates: true, ..parts };
    Format { is_prose: true, ..lines(name, title, parts, KnownLines { clues, expression, has_long_records: true }) }
}

/// With a sample of each, and the event that it gives.
pub static LINES: [(Format, &str, &str); 8] = [
    (
        messages(
            "rfc5424",
            "syslog (RFC 5424)",
            Parts { callee: Some("component"), ..Parts::NONE.timed("time") },
            &[">1 "],
            r#"^(?:\d+ )?<(?<priority>\d+)>1 (?<time>\S+) (?<host>\S+) (?<component>\S+) (?<pid>\S+) (?<msgid>\S+) (?:-|(?:\[(?:[^\]\\]|\\.)*\])+)? ?(?:\xef\xbb\xbf)?(?<message>.*)"#,
        ),
        r#"<34>1 2026-03-05T10:01:00Z web1 login 101 ID4 [meta@1 note="a\]b"] session opened"#,
        "->login:session opened",
    ),
    (
        messages(
            "mysql",
            "MySQL's general log",
            Parts { trace: Some("connection"), clock: Some("time"), ..Parts::NONE },
            &[" Query"],
            r"^(?<time>\d{4}-\d\d-\d\dT\S+|\d{6} +\d+:\d\d:\d\d)?\s+(?<connection>\d+) (?<message>[A-Z][a-z]+(?: [A-Za-z]+)?(?:\t|  |\s*$).*)",
        ),
        "2026-03-05T10:01:00.5Z\t   12 Query\tselect 1 from basket",
        "Query select * from basket",
    ),
    (
        messages(
            "rds-postgres",
            "PostgreSQL on Amazon RDS",
            Parts { trace: Some("pid"), ..Parts::NONE.timed("time") },
            &["]:LOG:"],
            r"^(?<time>\S+ \S+ \w+):(?<host>\S*):(?<user>[^@\s]*)@(?<database>\S*):\[(?<pid>\d+)\]:(?<level>[A-Z\d]+): +(?<message>.*)",
        ),
        "2026-03-05 10:01:00 UTC:192.0.2.1(5000):app@shop:[77]:LOG:  statement: BEGIN",
        "statement: BEGIN",
    ),
    (
        requests(
            "elb",
            "an AWS load balancer's log",
            &["Z ", " HTTP/"],
            r#"^(?:[a-z\d]+ )?(?<time>\d{4}-\S+Z) (?<balancer>\S+) (?<client>\S+):\d+ (?<target>\S+) \S+ (?<duration_s>\S+) \S+ (?<status>\S+) \S+ \d+ (?<bytes>\d+) "(?<method>\S+) (?:\w+://(?<host>[^/\s]*))?(?<path>\S*)"#,
        ),
        r#"h2 2026-03-05T10:01:00.5Z app/shop/5d 192.0.2.1:500 10.0.0.5:80 0.001 0.008 0.000 200 200 4 14 "GET https://shop.example:443/cart?a HTTP/2.0" "curl""#,
        "/cart",
    ),
    (
        requests(
            "haproxy",
            "HAProxy's HTTP log",
            &[" --", " HTTP/"],
            r#"(?<client>\S+):\d+ \[(?<time>[^\]]+)\] (?<frontend>\S+) (?<backend>[^/\s]+)/(?<server>\S+) (?:-?\d+/){4}\+?(?<duration_ms>\d+) (?<status>-?\d+) \+?(?<bytes>\d+) [^"]*"(?<method>[^\s"]+) ?(?<path>[^\s"]*)"#,
        ),
        r#"Mar  5 10:01:00 lb haproxy[1]: 192.0.2.1:500 [05/Mar/2026:10:01:00.123] in web/a 1/0/3/9/13 200 27 - - ---- 1/1/1/1/0 0/0 "GET /cart HTTP/1.1""#,
        "/cart",
    ),
    (
        requests(
            "envoy",
            "Envoy's access log",
            &["Z] \""],
            r#"^\[(?<time>[^\]]+)\] "(?<method>\S+) (?<path>\S+) [^"]*" (?<status>\d+) (?<flags>\S+) (?:\S+ \S+ "[^"]*" )?\d+ (?<bytes>\d+) (?<duration_ms>\d+) \S+ "(?<client>[^"]*)" "(?<agent>[^"]*)" "(?<request>[^"]*)" "(?<host>[^"]*)""#,
        ),
        r#"[2026-03-05T10:01:00.5Z] "GET /cart HTTP/2" 200 - 0 15 9 8 "192.0.2.1" "curl" "cc21d9b0" "shop" "10.0.0.5:80""#,
        "/cart",
    ),
    (
        requests(
            "uwsgi",
            "uWSGI's request log",
            &["[pid: ", " => generated "],
            r"^\[pid: (?<pid>\d+)[^\]]*\] (?<client>\S+) \((?<user>[^)]*)\) \{[^}]*\} \[(?<time>[^\]]+)\] (?<method>\S+) (?<path>\S+) => generated (?<bytes>\d+) bytes in (?<duration>\d+ \w+) \(\S+ (?<status>\d+)\)",
        ),
        "[pid: 8|app: 0|req: 1/1] 192.0.2.1 () {3 vars in 6 bytes} [Thu Mar  5 10:01:00 2026] GET /cart => generated 4 bytes in 9 msecs (HTTP/1.1 200)",
        "/cart",
    ),
    (
        requests(
            "squid",
            "Squid's access log",
            &[" TCP_"],
            r"^(?<time>\d{10}\.\d+) +(?<duration_ms>\d+) (?<client>\S+) (?<cache>\w+)/(?<status>\d+) (?<bytes>\d+) (?<method>\S+) (?<path>\S+) (?<user>\S+)",
        ),
        "1772704860.123     9 192.0.2.1 TCP_MISS/200 512 GET http://shop.example/cart - HIER_DIRECT/192.0.2.9 text/html",
        "http://shop.example/cart",
    ),
];

/// Records whose event the names of their fields would not tell. They are known by having all the fields of `event`,
/// and the `clue`.
pub struct KnownRecords {
    pub clue: &'static str,
    pub event: &'static str,
}

pub static RECORDS: [(KnownRecords, &str, &str); 3] = [
    (
        KnownRecords { clue: "auditID", event: "verb+objectRef.resource" },
        r#"{"kind":"Event","auditID":"4","stage":"ResponseComplete","verb":"get","objectRef":{"resource":"pods"}}"#,
        "get pods",
    ),
    (
        KnownRecords { clue: "protoPayload.serviceName", event: "protoPayload.methodName" },
        r#"{"protoPayload":{"serviceName":"storage","methodName":"buckets.get"},"resource":{"type":"gcs_bucket"}}"#,
        "->storage:buckets.get",
    ),
    (
        KnownRecords { clue: "id.resp_p", event: "proto+service+conn_state" },
        r#"{"ts":1772704860.1,"uid":"C1","id.resp_p":80,"proto":"tcp","service":"http","conn_state":"SF"}"#,
        "tcp http SF",
    ),
];

/// Messages that begin a request, in logs whose other lines do not say which request they are of.
struct KnownStart {
    clue: &'static str,
    expression: &'static str,
}

static STARTS: [(KnownStart, &str); 5] = [
    (
        KnownStart { clue: "Matched route ", expression: r#"\bMatched route ""# },
        r#"Matched route "cart". {"route":"cart"} []"#,
    ),
    (
        KnownStart { clue: "Started ", expression: r#"\bStarted [A-Z]+ "/"# },
        r#"Started GET "/books" for 192.0.2.1 at 2026-03-05 10:01:00 +0000"#,
    ),
    (
        KnownStart { clue: "Processing ", expression: r"\bProcessing \S+#\S+ (?:to \S+ )?\(for " },
        "Processing BooksController#index (for 192.0.2.1 at 2026-03-05 10:01:00) [GET]",
    ),
    (
        KnownStart { clue: "START RequestId", expression: r"\bSTART RequestId: " },
        "START RequestId: 8f507cfc-0000-4697-b07a-ac58fc914c95 Version: $LATEST",
    ),
    (
        KnownStart { clue: "Request starting ", expression: r"\bRequest starting HTTP/" },
        "Request starting HTTP/1.1 GET http://localhost:5000/cart - -",
    ),
];

/// The expression for the start that these messages have more than once.
pub fn start_in<'a>(messages: impl Iterator<Item = &'a [u8]> + Clone) -> Option<&'static str> {
    let fits = |start: &&KnownStart| {
        let clue = memchr::memmem::Finder::new(start.clue);
        let mut with_clue = messages.clone().filter(|message| clue.find(message).is_some()).peekable();
        with_clue.peek().is_some()
            && compile(start.expression)
                .is_ok_and(|regex| with_clue.filter(|message| regex.is_match(message)).nth(1).is_some())
    };
    STARTS.iter().map(|known| &known.0).find(fits).map(|start| start.expression)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Workspace;

    #[test]
    fn each_layout_reads_its_sample() {
        let lines = LINES.iter().map(|(format, sample, event)| (format.name, sample, event));
        for (format, sample, event) in lines.chain(RECORDS.iter().map(|(_, sample, event)| ("jsonl", sample, event))) {
            let workspace = Workspace::from_text(&format!("{sample}\n").repeat(2)).unwrap();
            assert_eq!(workspace.summary().format, format);
            assert_eq!(workspace.events().next().unwrap().name.to_string(), *event);
        }
        for (_, sample) in &STARTS {
            let sample = sample.replace("8f507cfc", "ID");
            let request = |nth| {
                format!("{}\nloaded the basket in 3 ms\nsaved it in 4 ms\n", sample.replace("ID", &format!("{nth:08}")))
            };
            let workspace = Workspace::from_text(&(1..=5).map(request).collect::<String>()).unwrap();
            assert_eq!((workspace.summary().traces, workspace.summary().events), (5, 15), "{sample}");
        }
    }
}
