//! Chooses the prefixes that check a function, and adds one where none serves.

/// What one RUN line made of one function, if anything.
pub(super) type Body = Option<Vec<String>>;

/// `lists` has the prefixes of each RUN line, and `bodies` what each made of the function.
///
/// Gives prefixes that each RUN line has exactly one of, with the index of such a line. Fails with RUN lines that agree
/// with each other and need a prefix of their own.
pub(super) fn cover<'a>(lists: &'a [Vec<String>], bodies: &[Body]) -> Result<Vec<(&'a str, usize)>, Vec<usize>> {
    let (mut chosen, mut is_covered) = (Vec::new(), bodies.iter().map(Option::is_none).collect::<Vec<_>>());
    let users = |prefix: &'a String| (0..lists.len()).filter(move |&run| lists[run].contains(prefix));
    for run in 0..lists.len() {
        let is_open = |other: usize| !is_covered[other] && bodies[other] == bodies[run];
        match lists[run].iter().find(|prefix| users(prefix).all(is_open)) {
            Some(prefix) => {
                users(prefix).for_each(|user| is_covered[user] = true);
                chosen.push((&**prefix, run));
            }
            None if is_covered[run] => {}
            None => {
                // A line with a prefix of its own needs no other.
                let has_own = |other: usize| lists[other].iter().any(|prefix| users(prefix).count() == 1);
                return Err((run..lists.len()).filter(|&other| is_open(other) && !has_own(other)).collect());
            }
        }
    }
    Ok(chosen)
}

/// A name for the RUN lines with these flags, from a value that all of them have and none of the `others`.
pub(super) fn new_name(base: &str, own: &[&[String]], others: &[&[String]], is_taken: impl Fn(&str) -> bool) -> String {
    let is_telling = |word: &&String| {
        own.iter().all(|flags| flags.contains(word)) && !others.iter().any(|flags| flags.contains(word))
    };
    let suffix = |word: &String| {
        let value = word.rsplit(['=', ',']).next().unwrap_or(word).trim_start_matches(['-', '+']);
        value.split('-').next().unwrap_or(value).replace(|c: char| !c.is_ascii_alphanumeric(), "").to_ascii_uppercase()
    };
    let is_directive =
        |suffix: &String| ["", "NEXT", "NOT", "SAME", "DAG", "LABEL", "EMPTY", "COUNT"].contains(&&**suffix);
    let suffixes = own[0].iter().filter(is_telling).map(suffix).filter(|suffix| !is_directive(suffix));
    let mut names = suffixes.chain((1..).map(|number| number.to_string())).map(|suffix| format!("{base}-{suffix}"));
    names.find(|name| !is_taken(name)).expect("numbers do not end")
}

/// Gives the FileCheck of the RUN line that starts at `lines[first]` one more prefix. `None` unless it has just one.
pub(super) fn add_to_run_line(lines: &mut [Vec<u8>], first: usize, prefix: &str) -> Option<()> {
    let flag = regex!(bytes r"(--?check-prefix)(?:es)?[= ]+([\w,-]+)");
    let file_check = regex!(bytes r"FileCheck\S*(?: +%s)?");
    let length = lines[first..].iter().position(|line| !line.trim_ascii_end().ends_with(b"\\"))? + 1;
    let lines = &mut lines[first..first + length];
    (lines.iter().map(|line| file_check.find_iter(line).count()).sum::<usize>() == 1).then_some(())?;
    let (regex, replacement) = match lines.iter().any(|line| flag.is_match(line)) {
        true => (flag, format!("${{1}}es=${{2}},{prefix}")),
        false => (file_check, format!("${{0}} --check-prefixes=CHECK,{prefix}")),
    };
    let line = lines.iter_mut().rfind(|line| regex.is_match(line))?;
    let start = regex.find_iter(line).last()?.start();
    *line = [&line[..start], &regex.replace(&line[start..], replacement.as_bytes())].concat();
    Some(())
}
