//! Spelling names and strings so that they read back unchanged.

use std::fmt::{self, Write};

/// Whether a name may contain this byte without quotes.
pub(crate) const fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'$' | b'.' | b'_')
}

/// A string literal, with its quotes.
pub(crate) fn quoted(bytes: &[u8]) -> impl fmt::Display {
    fmt::from_fn(move |f| {
        f.write_char('"')?;
        for &byte in bytes {
            match byte {
                b' '..=b'~' if byte != b'"' && byte != b'\\' => f.write_char(byte.into())?,
                _ => write!(f, "\\{byte:02X}")?,
            }
        }
        f.write_char('"')
    })
}

/// A name without its sigil, in quotes if it needs them.
pub(crate) fn identifier(name: &str) -> impl fmt::Display {
    let plain = name.bytes().all(is_name_byte) && name.starts_with(|c: char| !c.is_ascii_digit());
    fmt::from_fn(move |f| if plain { f.write_str(name) } else { write!(f, "{}", quoted(name.as_bytes())) })
}

pub(crate) fn comma_separated<T>(
    f: &mut fmt::Formatter<'_>,
    items: impl IntoIterator<Item = T>,
    mut write: impl FnMut(&mut fmt::Formatter<'_>, T) -> fmt::Result,
) -> fmt::Result {
    for (index, item) in items.into_iter().enumerate() {
        if index > 0 {
            f.write_str(", ")?;
        }
        write(f, item)?;
    }
    Ok(())
}
