//! Where each lane stands in a dispatch, and the built-in inputs that follow from that.

use super::options::RunOptions;
use super::program::Program;
use crate::spirv::BuiltIn;

#[derive(Clone, Copy, Debug)]
pub(super) struct Grid {
    pub workgroups: [u32; 3],
    /// Of a workgroup.
    pub size: [u32; 3],
    /// The workgroup that is running.
    pub workgroup: [u32; 3],
    pub subgroup_size: u32,
    pub has_quads: bool,
}

impl Grid {
    pub const SINGLE: Self = Self {
        workgroups: [1; 3],
        size: [1; 3],
        workgroup: [0; 3],
        subgroup_size: 1,
        has_quads: false,
    };

    pub fn new(program: &Program, options: &RunOptions) -> Self {
        let single = Self { subgroup_size: options.subgroup_size, ..Self::SINGLE };
        if !program.has_workgroups() {
            return single;
        }
        let size = program.workgroup_size.unwrap_or(options.workgroup_size);
        let has_quads = program.has_quads && size[0].is_multiple_of(2) && size[1].is_multiple_of(2);
        Self { workgroups: options.workgroups, size, has_quads, ..single }
    }

    /// How many invocations there are along each axis.
    pub fn extents(&self) -> [u64; 3] {
        [0, 1, 2].map(|axis| u64::from(self.workgroups[axis]) * u64::from(self.size[axis]))
    }

    /// Moves on to the next workgroup, if there is one.
    pub fn advance(&mut self) -> bool {
        let Some(axis) = (0..3).find(|&axis| self.workgroup[axis] + 1 < self.workgroups[axis])
        else {
            return false;
        };
        self.workgroup[..axis].fill(0);
        self.workgroup[axis] += 1;
        true
    }

    pub fn local_id(&self, lane: usize) -> [u32; 3] {
        let ([width, height, _], lane) = (self.size, lane as u32);
        if self.has_quads {
            let (quad, across) = (lane / 4, width / 2);
            let row = quad / across * 2 + lane / 2 % 2;
            return [quad % across * 2 + lane % 2, row % height, row / height];
        }
        [lane % width, lane / width % height, lane / width / height]
    }

    /// A built-in's components in one lane. None if it does not follow from the lane's place.
    pub fn builtin(&self, builtin: BuiltIn, lane: usize, lanes: usize) -> Option<[u64; 4]> {
        let (local, size) = (self.local_id(lane).map(u64::from), self.size.map(u64::from));
        let workgroup = self.workgroup.map(u64::from);
        let global = [0, 1, 2].map(|axis| workgroup[axis] * size[axis] + local[axis]);
        let (lane, lanes, subgroup) = (lane as u64, lanes as u64, u64::from(self.subgroup_size));
        let vector = |[x, y, z]: [u64; 3]| [x, y, z, 0];
        let linear = |[x, y, z]: [u64; 3], [width, height, _]: [u64; 3]| {
            [z.wrapping_mul(height).wrapping_add(y).wrapping_mul(width).wrapping_add(x); 4]
        };
        let (own, all) = (1u128 << (lane % subgroup), u128::MAX >> (128 - subgroup));
        let mask = |bits: u128| [0, 32, 64, 96].map(|start| ((bits & all) >> start) as u64);
        Some(match builtin {
            BuiltIn::LocalInvocationId => vector(local),
            BuiltIn::LocalInvocationIndex => linear(local, size),
            BuiltIn::GlobalInvocationId => vector(global),
            BuiltIn::GlobalLinearId => linear(global, self.extents()),
            BuiltIn::GlobalSize => vector(self.extents()),
            BuiltIn::GlobalOffset => [0; 4],
            BuiltIn::WorkgroupId => vector(workgroup),
            BuiltIn::NumWorkgroups => vector(self.workgroups.map(u64::from)),
            BuiltIn::WorkgroupSize | BuiltIn::EnqueuedWorkgroupSize => vector(size),
            BuiltIn::WorkDim => {
                [self.extents().iter().rposition(|&extent| extent > 1).unwrap_or(0) as u64 + 1; 4]
            }
            BuiltIn::SubgroupSize | BuiltIn::SubgroupMaxSize => [subgroup; 4],
            BuiltIn::NumSubgroups | BuiltIn::NumEnqueuedSubgroups => [lanes.div_ceil(subgroup); 4],
            BuiltIn::SubgroupId => [lane / subgroup; 4],
            BuiltIn::SubgroupLocalInvocationId => [lane % subgroup; 4],
            BuiltIn::SubgroupEqMask => mask(own),
            BuiltIn::SubgroupLtMask => mask(own - 1),
            BuiltIn::SubgroupLeMask => mask(own | (own - 1)),
            BuiltIn::SubgroupGtMask => mask(!(own | (own - 1))),
            BuiltIn::SubgroupGeMask => mask(!(own - 1)),
            _ => return None,
        })
    }
}
