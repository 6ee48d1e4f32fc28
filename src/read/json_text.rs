//! One JSON record's own text, laid out for reading. It works on the text, so numbers and the order of members stay.

const MOST_BYTES: usize = 8_000;
const MOST_INDENT: usize = 12;

/// The object at the start of `text` with a member on each line, and how many bytes it takes there. One that is too long
/// ends in an ellipsis.
pub fn laid_out(text: &str) -> Option<(String, usize)> {
    text.trim_start().strip_prefix('{').filter(|rest| rest.trim_start().starts_with('"'))?;
    let (mut out, mut depth, mut in_string, mut is_escaped) = (String::new(), 0usize, false, false);
    let new_line = |out: &mut String, depth: usize| {
        out.extend(std::iter::once("\n").chain(std::iter::repeat_n("  ", depth.min(MOST_INDENT))))
    };
    for (at, sign) in text.char_indices().take_while(|own| own.0 < MOST_BYTES) {
        match sign {
            _ if in_string => {
                (in_string, is_escaped) = (is_escaped || sign != '"', !is_escaped && sign == '\\');
                out.push(sign);
            }
            '{' | '[' | ',' => {
                depth += usize::from(sign != ',');
                out.push(sign);
                new_line(&mut out, depth);
            }
            '}' | ']' => {
                depth = depth.saturating_sub(1);
                out.truncate(out.trim_end().len());
                if !out.ends_with(['{', '[']) {
                    new_line(&mut out, depth);
                }
                out.push(sign);
                if depth == 0 {
                    return Some((out, at + 1));
                }
            }
            ':' => out.push_str(": "),
            _ if sign.is_whitespace() => {}
            _ => {
                in_string = sign == '"';
                out.push(sign);
            }
        }
    }
    Some((out + "…", text.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_record_keeps_its_text_and_ends_where_its_neighbour_begins() {
        let record = r#"{"id":12345678901234567890,"say":"a \"}, b\\","none":[ ],"in":{"b":[1.0]}}"#;
        let lines = r#"{|  "id": 12345678901234567890,|  "say": "a \"}, b\\",|  "none": [],|  "in": {|    "b": [|      1.0|    ]|  }|}"#;
        assert_eq!(laid_out(&format!("{record},{record}")), Some((lines.replace('|', "\n"), record.len())));
        assert_eq!(laid_out("{main} started"), None);
    }
}
