#version 450
// Several workgroups, whose size is specialized. Each starts with its own private variables.
// options: {"workgroups": [2, 1, 2], "inputs": {"spec 0": 2, "bias": 100, "binding 0.0": [0, [0, 0, 0, 0, 0, 0, 0, 0]]}}
// gives binding 0.0: [8, [100, 101, 110, 111, 1100, 1101, 1110, 1111]]
layout(local_size_x_id = 0) in;
layout(constant_id = 1) const uint bias = 0;
layout(binding = 0) buffer Out { uint count; uint places[]; };
uint sum = bias;

void main() {
  sum += 1000u * gl_WorkGroupID.z + 10u * gl_WorkGroupID.x + gl_LocalInvocationID.x;
  places[gl_GlobalInvocationID.z * gl_NumWorkGroups.x * gl_WorkGroupSize.x + gl_GlobalInvocationID.x] = sum;
  atomicAdd(count, 1u);
}
