//! The input is a byte of flags, a check file, a NUL, and the text to match.
#![no_main]

use check_prefixes::Command;

const FLAGS: [&str; 8] = [
    "--match-full-lines",
    "--strict-whitespace",
    "--ignore-case",
    "--enable-var-scope",
    "--implicit-check-not={{bad[0-9]+}}",
    "--dump-input=always",
    "--check-prefixes=CHECK,A",
    "-vv",
];

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((chosen, files)) = data.split_first() else { return };
    let (checks, text) = files.split_at(files.iter().position(|&byte| byte == 0).unwrap_or(files.len()));
    let flags = (0..).zip(FLAGS).filter(|(bit, _)| chosen >> bit & 1 == 1).map(|(_, flag)| flag);
    let command = Command::parse(flags.chain(["checks"]), None).unwrap();
    command.run(|path| Ok(if path == "-" { text.get(1..).unwrap_or(checks) } else { checks }));
    check_prefixes::lint("checks", checks, &[(1, command.options)]);
});
