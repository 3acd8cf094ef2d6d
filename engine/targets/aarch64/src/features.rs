//! Processors and their features.

use litdiff_codegen::mir::UnitSet;
use litdiff_codegen::{RequestError, apply_features, features_of};

use crate::tables::reg;

/// The features that change the code. The others only add instructions that the back end has no use for.
#[derive(Clone, Copy, Default)]
pub(crate) struct Features {
    pub(crate) fullfp16: bool,
    pub(crate) lse: bool,
    pub(crate) rdm: bool,
    pub(crate) strict_align: bool,
    pub(crate) reserved: UnitSet,
}

/// Names, and the features that they have.
const PROCESSORS: [(&str, &str); 3] = [
    (
        "generic cortex-a34 cortex-a35 cortex-a53 cortex-a57 cortex-a72 cortex-a73 cyclone apple-a7 apple-a8 apple-a9 \
         exynos-m3 falkor kryo thunderx thunderxt81 thunderxt83 thunderxt88",
        "",
    ),
    ("thunderx2t99 thunderx3t110 saphira", "+v8.1a"),
    (
        "cortex-a55 cortex-a65 cortex-a75 cortex-a76 cortex-a77 cortex-a78 cortex-a510 cortex-a520 cortex-a710 \
         cortex-a715 cortex-a720 cortex-x1 cortex-x2 cortex-x3 cortex-x4 neoverse-e1 neoverse-n1 neoverse-n2 \
         neoverse-n3 neoverse-v1 neoverse-v2 neoverse-v3 a64fx ampere1 carmel exynos-m4 exynos-m5 grace tsv110 \
         apple-a11 apple-a12 apple-a13 apple-a14 apple-a15 apple-a16 apple-a17 apple-m1 apple-m2 apple-m3 apple-m4",
        "+v8.2a,+fullfp16",
    ),
];

/// Features that ask for other code than the back end writes.
const REFUSED: [&str; 6] = ["call-saved-", "harden-sls-", "execute-only", "tpidr", "tagged-globals", "fix-cortex-"];

impl Features {
    pub(crate) fn new(cpu: &str, features: &str) -> Result<Features, RequestError> {
        let mut all = Features::default();
        for list in [features_of(cpu, &PROCESSORS)?, features] {
            apply_features(list, |name, is_on| all.apply(name, is_on))?;
        }
        Ok(all)
    }

    fn apply(&mut self, name: &str, is_on: bool) -> Option<()> {
        match name {
            "neon" | "fp-armv8" if !is_on => return None,
            "fullfp16" => self.fullfp16 = is_on,
            "lse" => self.lse = is_on,
            "rdm" | "rdma" => self.rdm = is_on,
            "strict-align" => self.strict_align = is_on,
            _ if !is_on => {}
            "fp16fml" | "sve" | "sve2" => self.fullfp16 = true,
            "all" => (self.fullfp16, self.lse, self.rdm) = (true, true, true),
            _ if name.starts_with("v8.") || name.starts_with("v9") => (self.lse, self.rdm) = (true, true),
            _ if let Some(number) = name.strip_prefix("reserve-x") => {
                // The lower ones carry arguments, or serve the back end itself.
                let number = number.parse().ok().filter(|number| matches!(number, 9..=15 | 18..=28))?;
                self.reserved.insert(reg::X0.plus(number));
            }
            _ if REFUSED.iter().any(|start| name.starts_with(start)) => return None,
            _ => {}
        }
        Some(())
    }
}
