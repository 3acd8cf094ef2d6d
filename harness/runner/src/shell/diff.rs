//! The shell's `diff`, with the flags that lit's has. Differences are always shown in unified form.

use std::collections::BTreeSet;
use std::io;

use similar::{ChangeTag, TextDiff};

use crate::script::python_regex;
use crate::{Call, Output};

#[derive(Default)]
struct Options {
    ignore_all_space: bool,
    ignore_space_change: bool,
    strip_trailing_cr: bool,
    recursive: bool,
    context: Option<usize>,
    ignored_lines: Option<fancy_regex::Regex>,
}

pub(super) fn diff(call: &Call) -> Output {
    let compared = parse(call.args()).and_then(|(options, paths)| match paths[..] {
        [old, new] => options.compare(call, old, new).map_err(|error| format!("{old} and {new}: {error}")),
        _ => Err("two paths are needed".to_owned()),
    });
    match compared {
        Ok(text) => Output { exit_code: i32::from(!text.is_empty()), ..Output::success(text) },
        Err(message) => Output::failure(format!("diff: {message}")),
    }
}

/// Whether the path comes to one folder through two links.
fn leads_back(path: &std::path::Path) -> bool {
    let is_same = |above: &std::path::Path| above.canonicalize().ok() == path.canonicalize().ok();
    path.is_symlink() && path.ancestors().skip(1).filter(|above| above.is_symlink()).any(is_same)
}

fn parse(args: &[String]) -> Result<(Options, Vec<&str>), String> {
    let (mut options, mut paths) = (Options::default(), Vec::new());
    let mut args = args.iter().map(String::as_str);
    while let Some(arg) = args.next() {
        match arg.strip_prefix('-') {
            None | Some("") => paths.push(arg),
            Some("-") => paths.extend(&mut args),
            Some("-strip-trailing-cr") => options.strip_trailing_cr = true,
            Some(letters) => options.flags(letters, &mut args).map_err(|problem| format!("'{arg}' {problem}"))?,
        }
    }
    Ok((options, paths))
}

impl Options {
    fn flags<'a>(&mut self, letters: &'a str, args: &mut impl Iterator<Item = &'a str>) -> Result<(), String> {
        for (at, letter) in letters.char_indices() {
            match letter {
                'w' => self.ignore_all_space = true,
                'b' => self.ignore_space_change = true,
                'r' => self.recursive = true,
                'u' => {}
                'U' | 'I' => {
                    let value = Some(&letters[at + 1..]).filter(|rest| !rest.is_empty()).or_else(|| args.next());
                    let value = value.ok_or("needs a value")?;
                    match letter {
                        'U' => self.context = Some(value.parse().map_err(|_| "needs a number")?),
                        _ => self.ignored_lines = Some(python_regex(&format!("^(?:{value})"))?),
                    }
                    break;
                }
                _ => return Err("is not supported by the shell's diff".to_owned()),
            }
        }
        Ok(())
    }

    /// The differences, or nothing.
    fn compare(&self, call: &Call, old: &str, new: &str) -> io::Result<String> {
        let (old_path, new_path) = (call.cwd().join(old), call.cwd().join(new));
        if !self.recursive || !old_path.is_dir() && !new_path.is_dir() {
            return Ok(self.compare_files(old, &call.read(old)?, new, &call.read(new)?));
        }
        if !old_path.is_dir() || !new_path.is_dir() {
            return Ok(format!("Only one of {old} and {new} is a directory\n"));
        }
        if let Some(name) = [old, new].into_iter().find(|name| leads_back(&call.cwd().join(name))) {
            return Err(io::Error::other(format!("{name} is a loop of symbolic links")));
        }
        let names = |folder: &std::path::Path| -> io::Result<BTreeSet<String>> {
            folder.read_dir()?.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned())).collect()
        };
        let (old_names, new_names) = (names(&old_path)?, names(&new_path)?);
        let compare_entry = |name: &String| match (old_names.contains(name), new_names.contains(name)) {
            (true, true) => self.compare(call, &format!("{old}/{name}"), &format!("{new}/{name}")),
            (in_old, _) => Ok(format!("Only in {}: {name}\n", if in_old { old } else { new })),
        };
        old_names.union(&new_names).map(compare_entry).collect()
    }

    fn compare_files(&self, old_name: &str, old: &[u8], new_name: &str, new: &[u8]) -> String {
        let (old, new) = match (str::from_utf8(old), str::from_utf8(new)) {
            _ if old == new => return String::new(),
            (Ok(old), Ok(new)) => (self.normalize(old), self.normalize(new)),
            _ => return format!("Binary files {old_name} and {new_name} differ\n"),
        };
        let diff = TextDiff::configure().timeout(std::time::Duration::from_secs(2)).diff_lines(&old, &new);
        if diff.iter_all_changes().all(|change| change.tag() == ChangeTag::Equal) {
            return String::new();
        }
        diff.unified_diff().context_radius(self.context.unwrap_or(3)).header(old_name, new_name).to_string()
    }

    fn normalize(&self, text: &str) -> String {
        let ignored =
            |line: &str| self.ignored_lines.as_ref().is_some_and(|regex| regex.is_match(line).unwrap_or(false));
        let normal = |line: &str| match line.strip_suffix("\r\n") {
            _ if self.ignore_all_space => line.split_whitespace().collect::<String>() + "\n",
            _ if self.ignore_space_change => line.split_whitespace().collect::<Vec<_>>().join(" ") + "\n",
            Some(text) if self.strip_trailing_cr => format!("{text}\n"),
            _ => line.to_owned(),
        };
        text.split_inclusive('\n').filter(|line| !ignored(line)).map(normal).collect()
    }
}
