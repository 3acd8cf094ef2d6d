//! `litdiff` called through a link with the name of another tool.

use crate::{LITDIFF, Suite};

#[test]
fn a_link_makes_litdiff_act_as_that_tool() {
    let suite = Suite::new(&[("a.ll", "RUN: true\nCHECK: two\n;--- part\none\ntwo\n")]);
    for name in ["lit", "FileCheck", "not", "count", "split-file"] {
        std::os::unix::fs::symlink(LITDIFF, suite.path(name)).unwrap();
    }
    let shell = |command| suite.run("sh", &["-c", command]);
    shell("./lit a.ll").expect(0, &["PASS"]);
    shell("./split-file a.ll out && ./count 2 < out/part && ./FileCheck a.ll < out/part").expect(0, &[]);
    shell("echo one | ./FileCheck a.ll").expect(1, &["a.ll:2:8: error"]);
    shell("./FileCheck a.ll < /dev/null").expect(2, &["is empty"]);
    shell("./count 3 < out/part").expect(1, &["got 2"]);
    shell("./not false && ./not --crash sh -c 'kill -ABRT $$'").expect(0, &[]);
    shell("./not true || ./not --crash false || ./not sh -c 'kill -ABRT $$'").expect(1, &["crashed"]);
}
