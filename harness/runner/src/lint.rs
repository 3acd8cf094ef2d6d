//! Lints a test, knowing how its RUN lines call FileCheck.

use check_prefixes::{Command, Finding, Options};

use crate::shell::base_name;
use crate::{Error, Invocation, Test};

impl Test {
    /// The lines of this test that look like checks but check nothing.
    pub fn lint(&self) -> Result<Vec<Finding>, Error> {
        let source = self.read().map_err(Error::io(&self.path))?;
        crate::script::refuse_utf16(&source).map_err(|message| Error::Script { path: self.path.clone(), message })?;
        Ok(self.lint_source(&source))
    }

    pub(crate) fn lint_source(&self, source: &[u8]) -> Vec<Finding> {
        // Where RUN lines do not parse, as for an external shell, the lint goes by their text.
        let invocations = self.invocations(source).unwrap_or_default();
        let calls: Vec<_> = invocations.iter().filter_map(file_check_call).collect();
        check_prefixes::lint(&self.path.to_string_lossy(), source, &calls)
    }
}

/// Also takes `FileCheck-22`, `filecheck` and an unexpanded `%FileCheck` for FileCheck.
fn file_check_call(invocation: &Invocation) -> Option<(usize, Options)> {
    base_name(&invocation.program).to_ascii_lowercase().contains("filecheck").then_some(())?;
    Some((invocation.line, Command::parse(&invocation.args, None).ok()?.options))
}
