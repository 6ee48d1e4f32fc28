//! Shorter names for steps and lifelines, where the rest stands elsewhere in the chart.

/// A profiler names a function `name (path:line)`, and makes it its own lifeline. Its file tells a scenario better.
pub fn without_location(name: &str) -> Option<(&str, &str)> {
    let (function, location) = name.strip_suffix(')')?.rsplit_once(" (")?;
    let (path, _) = location.rsplit_once(':').filter(|(_, line)| line.parse::<u32>().is_ok())?;
    Some((function, path.rsplit(['/', '\\']).find(|part| !part.starts_with("__init__."))?))
}

/// The name of a step as a mined scenario or a trace shows it.
pub fn brief(label: &str) -> &str {
    let is_word =
        |text: &str| text.starts_with(char::is_alphabetic) && text.chars().all(|c| c.is_alphanumeric() || c == '_');
    let is_service = |name: &str| {
        name.split('.').all(is_word)
            && name.rsplit_once('.').is_some_and(|(_, last)| last.starts_with(char::is_uppercase))
    };
    // gRPC names a call `package.Service/Method`, and its lifeline has the service.
    let method = label
        .trim_start_matches('/')
        .split_once('/')
        .filter(|(service, method)| is_service(service) && is_word(method));
    method.map(|(_, method)| method).or(without_location(label).map(|(function, _)| function)).unwrap_or(label)
}
