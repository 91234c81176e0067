//! Writing an edited document over its file, so that whatever was not edited keeps its bytes.

use crate::base::error::{At, Result};
use serde_json::Value;
use serde_json::value::RawValue;
use std::collections::HashMap;

/// Where a GLB holds its own length, its JSON chunk's length, and that chunk.
const LENGTH_AT: usize = 8;
const JSON_LENGTH_AT: usize = 12;
const JSON_AT: usize = 20;

/// `file`, a glTF document that has been read and so is whole, with its JSON changed from `old` to `new`.
pub fn spliced(file: &[u8], old: &Value, new: &Value) -> Result<Vec<u8>> {
    let is_glb = file.starts_with(b"glTF");
    let word = |at: usize| file[at..].first_chunk().map_or(0, |&word| u32::from_le_bytes(word) as usize);
    let span = if is_glb { JSON_AT..JSON_AT + word(JSON_LENGTH_AT) } else { 0..file.len() };
    let text = str::from_utf8(&file[span.clone()]).at("its JSON")?;
    let object = text.trim_start_matches('\u{feff}').trim_matches([' ', '\t', '\r', '\n', '\0']);
    let mut json = replaced(text, vec![(object, patched(object, old, new)?)]).into_bytes();
    let mut head = file[..span.start].to_vec();
    if is_glb {
        json.resize(json.len().next_multiple_of(4), b' ');
        for (at, length) in [(LENGTH_AT, word(LENGTH_AT) + json.len() - span.len()), (JSON_LENGTH_AT, json.len())] {
            head[at..at + 4].copy_from_slice(&(length as u32).to_le_bytes());
        }
    }
    Ok([&head, &json, &file[span.end..]].concat())
}

/// `text` with some of its own slices replaced.
fn replaced(text: &str, mut changes: Vec<(&str, String)>) -> String {
    changes.sort_by_key(|(part, _)| part.as_ptr());
    let (mut result, mut copied) = (String::with_capacity(text.len()), 0);
    for (part, with) in changes {
        let at = part.as_ptr().addr() - text.as_ptr().addr();
        result.extend([&text[copied..at], &with]);
        copied = at + part.len();
    }
    result + &text[copied..]
}

/// `text`, which spells `old`, changed as little as will make it spell `new`. New members go last.
fn patched(text: &str, old: &Value, new: &Value) -> Result<String> {
    let (kept, added): (Vec<(&RawValue, &Value, &Value)>, Vec<String>) = match (old, new) {
        _ if old == new => return Ok(text.into()),
        (Value::Object(old), Value::Object(new)) if old.keys().all(|key| new.contains_key(key)) => {
            let parts: HashMap<String, &RawValue> = serde_json::from_str(text).at("its JSON")?;
            let added = new.iter().filter(|(key, _)| !old.contains_key(*key));
            (
                old.iter().map(|(key, value)| (parts[key], value, &new[key])).collect(),
                added.map(|(key, value)| format!("{}:{value}", Value::from(key.as_str()))).collect(),
            )
        }
        (Value::Array(old), Value::Array(new)) if old.len() <= new.len() => {
            let parts: Vec<&RawValue> = serde_json::from_str(text).at("its JSON")?;
            (
                parts.into_iter().zip(old).zip(new).map(|((part, old), new)| (part, old, new)).collect(),
                new[old.len()..].iter().map(Value::to_string).collect(),
            )
        }
        _ => return Ok(new.to_string()),
    };
    let comma = if kept.is_empty() || added.is_empty() { "" } else { "," };
    let mut changes = vec![(&text[text.len() - 1..text.len() - 1], comma.to_owned() + &added.join(","))];
    for (part, old, new) in kept.into_iter().filter(|(_, old, new)| old != new) {
        changes.push((part.get(), patched(part.get(), old, new)?));
    }
    Ok(replaced(text, changes))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::testing::seeded;
    use proptest::prelude::*;

    fn document() -> impl Strategy<Value = Value> {
        prop_oneof![(0..3_u8).prop_map(Value::from), "[a\"]?".prop_map(Value::from)].prop_recursive(3, 20, 3, |inner| {
            prop_oneof![
                prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from),
                prop::collection::vec(("[ab\"]", inner), 0..3).prop_map(Value::from_iter),
            ]
        })
    }

    proptest! {
        #![proptest_config(seeded(500))]

        #[test]
        fn any_document_can_be_spliced_into_any_other(old in document(), new in document()) {
            let file = format!(" {old:#}\n");
            prop_assert_eq!(spliced(file.as_bytes(), &old, &old).unwrap(), file.as_bytes());
            prop_assert_eq!(serde_json::from_slice::<Value>(&spliced(file.as_bytes(), &old, &new).unwrap()).unwrap(), new);
        }
    }
}
