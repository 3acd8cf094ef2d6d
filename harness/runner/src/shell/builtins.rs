//! The table of the shell's own commands, and those of them that touch no files.

use std::collections::VecDeque;
use std::sync::Arc;

use super::{Shell, Stop, diff, files};
use crate::config::Environment;
use crate::discover::normalize;
use crate::tool::run_guarded;
use crate::{Call, Output};

pub(super) type Builtin = fn(&mut Shell, &Call) -> Result<Output, Stop>;

/// The commands that change what later RUN lines see.
pub(super) const STATEFUL: [&str; 6] = ["cd", "pushd", "popd", "export", "umask", "ulimit"];

pub(super) fn find(name: &str) -> Option<Builtin> {
    Some(match name {
        ":" => |_, _| Ok(Output::default()),
        "cd" => cd,
        "pushd" => pushd,
        "popd" => popd,
        "export" => export,
        "umask" | "ulimit" => process_setting,
        "env" => |_, call| Ok(env(call)),
        "echo" => |_, call| Ok(echo(call.args())),
        "cat" => |_, call| reading(call, files::cat),
        "mkdir" => |_, call| files::mkdir(call),
        "rm" => |_, call| files::rm(call),
        "diff" => |_, call| reading(call, diff::diff),
        _ => return None,
    })
}

/// Reading from a named pipe may never end.
fn reading(call: &Call, command: fn(&Call) -> Output) -> Result<Output, Stop> {
    run_guarded(Arc::new(move |call: &Call| Ok(command(call))), call.clone())
}

fn usage<T>(text: &str) -> Result<T, Stop> {
    Err(Stop::Error(format!("usage: {text}")))
}

/// As in lit, a folder that does not exist fails only the next command that needs it.
fn cd(shell: &mut Shell, call: &Call) -> Result<Output, Stop> {
    let [folder] = call.args() else { return usage(&format!("{} FOLDER", call.program)) };
    shell.cwd = normalize(&shell.cwd.join(folder)).map_err(|error| Stop::Error(error.to_string()))?.into();
    Ok(Output::default())
}

fn pushd(shell: &mut Shell, call: &Call) -> Result<Output, Stop> {
    shell.folder_stack.push(shell.cwd.to_path_buf());
    cd(shell, call)
}

fn popd(shell: &mut Shell, call: &Call) -> Result<Output, Stop> {
    let Some(folder) = shell.folder_stack.pop().filter(|_| call.args().is_empty()) else {
        return usage("popd, without arguments, after a pushd");
    };
    shell.cwd = folder.into();
    Ok(Output::default())
}

fn export(shell: &mut Shell, call: &Call) -> Result<Output, Stop> {
    let [_] = call.args() else { return usage("export NAME=VALUE") };
    assign(Arc::make_mut(&mut shell.environment), &mut call.args.clone().into());
    Ok(Output::default())
}

fn process_setting(shell: &mut Shell, call: &Call) -> Result<Output, Stop> {
    let args: Vec<_> = call.args().iter().map(String::as_str).collect();
    match (call.program(), &args[..]) {
        ("umask", [mask]) if u32::from_str_radix(mask, 8).is_ok() => shell.process_setup += &format!("umask {mask}; "),
        ("umask", _) => return usage("umask OCTAL"),
        (_, [flag @ ("-v" | "-n" | "-s" | "-f"), limit]) if *limit == "unlimited" || limit.parse::<u64>().is_ok() => {
            shell.process_setup += &format!("ulimit -S {flag} {limit}; ");
        }
        _ => return usage("ulimit -v|-n|-s|-f LIMIT"),
    }
    Ok(Output::default())
}

/// Applies and removes the leading `-i`, `-u NAME` and `NAME=VALUE` of `env`'s arguments.
pub(super) fn assign(environment: &mut Environment, words: &mut VecDeque<String>) {
    while let Some(word) = words.pop_front_if(|word| word == "-i" || word == "-u" || word.contains('=')) {
        match word.split_once('=') {
            Some((name, value)) => drop(environment.insert(name.into(), value.into())),
            None if word == "-i" => environment.clear(),
            None => drop(environment.remove(std::ffi::OsStr::new(&words.pop_front().unwrap_or_default()))),
        }
    }
}

fn env(call: &Call) -> Output {
    let lines = call.environment.iter().map(|(name, value)| format!("{}={}\n", name.display(), value.display()));
    Output::success(lines.collect::<String>())
}

fn echo(args: &[String]) -> Output {
    let is_flag = |arg: &&String| {
        arg.len() > 1 && arg.strip_prefix('-').is_some_and(|rest| rest.chars().all(|c| "ne".contains(c)))
    };
    let (flags, words) = args.split_at(args.iter().take_while(is_flag).count());
    let (flags, text) = (flags.concat(), words.join(" "));
    let mut out = if flags.contains('e') { unescape(text.as_bytes()) } else { text.into_bytes() };
    out.extend((!flags.contains('n')).then_some(b'\n'));
    Output::success(out)
}

fn unescape(mut text: &[u8]) -> Vec<u8> {
    let mut out = Vec::new();
    while let Some(&byte) = text.split_off_first() {
        let (radix, skipped, most) = match (byte, text.first()) {
            (b'\\', Some(b'x')) => (16, 1, 2),
            (b'\\', Some(b'0')) => (8, 0, 4),
            (b'\\', Some(b'1'..=b'7')) => (8, 0, 3),
            (b'\\', Some(letter)) if let Some(at) = b"abefnrtv\\".iter().position(|known| known == letter) => {
                out.push(b"\x07\x08\x1b\x0c\n\r\t\x0b\\"[at]);
                text = &text[1..];
                continue;
            }
            _ => (10, 0, 0),
        };
        let digits: Vec<_> =
            text[skipped..].iter().take(most).map_while(|&digit| char::from(digit).to_digit(radix)).collect();
        if digits.is_empty() {
            out.push(byte);
        } else {
            out.push(digits.iter().fold(0, |value, digit| value * radix + digit) as u8);
            text = &text[skipped + digits.len()..];
        }
    }
    out
}
