//! The page of `diff --html`, in Chromium.

use libtest_mimic::Failed;

use crate::support::{LITDIFF, Suite};

const MODULE: &str = r#"; RUN: llc -mtriple=nvptx64 < %s
; RUN: llc -mtriple=amdgcn -mcpu=tahiti < %s
define i32 @halve(i32 %a) {
  %"</pre><img src=x>" = lshr i32 %a, 1
  ret i32 %"</pre><img src=x>"
}
define i32 @sum(i32 %a, i32 %b) {
  %x = add i32 %a, %b
  ret i32 %x
}
define void @quiet() {
  ret void
}
"#;

/// Makes `@halve` wrong and `@sum` longer, and gives each function in PTX a comment.
const DAMAGE: &str = r"s/shr.u32/shr.s32/; s/v_lshrrev_b32/v_ashrrev_i32/; /add.s32/p; s|ret;|ret; // <script>document.title = 1</script>|";

pub(crate) fn works() -> Result<(), Failed> {
    let suite = Suite::new(&[("<b>&amp;.ll", MODULE)]);
    suite.damaged("bad", &format!("'{LITDIFF}' llc"), DAMAGE);
    suite.litdiff("diff --old builtin --new ./bad --html page.html .").expect(1, &[]);
    suite.write("page.html", format!("{}<script>{}</script>", suite.read("page.html"), include_str!("page.js")));
    let quiet = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
                 --disable-component-update --disable-sync --user-data-dir=profile --dump-dom page.html";
    let mut args: Vec<_> = quiet.split(' ').collect();
    // Chromium refuses to start its sandbox as root.
    args.extend((suite.run("id", &["-u"]).text == "0\n").then_some("--no-sandbox"));
    let seen = r#"start: @halve @sum @halve
noise: @halve @sum @quiet @halve
search: @sum
target: @halve @sum @quiet
wrong: @halve
by growth: @sum @halve @quiet
open: false true
title: true
markup: 0
text: true true true
summary: nvptx64 3 2 0 0 1 10 11 0 1
"#;
    suite.run("chromium", &args).expect(0, &[seen]);
    Ok(())
}
