//! The memory that the driver prepares for a launch.

use litdiff_oracle::contract::{Launch, Region};

use crate::gcn::layout::{DISPATCH_PACKET, GLOBAL, PRIVATE_APERTURE, QUEUE, SHARED_APERTURE};

/// The dispatch packet, the queue, and the implicit arguments at their given address.
pub(in crate::gcn) fn regions(launch: Launch, implicit_address: u64) -> Vec<Region> {
    let [mut packet, mut queue, mut implicit] = [64, 256, 256].map(|size| vec![0; size]);
    let put = |bytes: &mut [u8], offset: usize, size: usize, value: u64| {
        bytes[offset..][..size].copy_from_slice(&value.to_le_bytes()[..size]);
    };
    put(&mut packet, 2, 2, 3);
    put(&mut implicit, 64, 2, 3);
    for axis in 0..3 {
        let (size, groups) = (u64::from(launch.size[axis]), u64::from(launch.groups[axis]));
        put(&mut packet, 4 + 2 * axis, 2, size);
        put(&mut packet, 12 + 4 * axis, 4, size * groups);
        put(&mut implicit, 4 * axis, 4, groups);
        put(&mut implicit, 12 + 2 * axis, 2, size);
    }
    put(&mut queue, 64, 4, SHARED_APERTURE >> 32);
    put(&mut queue, 68, 4, PRIVATE_APERTURE >> 32);
    put(&mut implicit, 192, 4, PRIVATE_APERTURE >> 32);
    put(&mut implicit, 196, 4, SHARED_APERTURE >> 32);
    put(&mut implicit, 200, 8, QUEUE);
    let all = [(DISPATCH_PACKET, packet), (QUEUE, queue), (implicit_address, implicit)];
    all.map(|(address, bytes)| Region { memory: GLOBAL, item: 0, address, bytes }).into()
}
