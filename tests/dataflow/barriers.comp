#version 450
#extension GL_KHR_shader_subgroup_basic : require
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { uint count; uint total; uint items[]; } data;
shared uint partial[64];
shared uint goOn;

void main() {
  uint lane = gl_LocalInvocationID.x;
  partial[lane] = data.items[lane];
  for (uint width = 32; width > 0; width /= 2) {
    barrier();
    if (lane < width) partial[lane] += partial[lane + width];
  }
  if (gl_WorkGroupID.x < data.count) barrier();

  // What one lane writes is the same for all once they have waited for it.
  if (lane == 0) goOn = 3;
  barrier();
  while (goOn > 0) {
    barrier();
    if (lane == 0) goOn--;
    barrier();
  }
  goOn = lane;
  if (goOn < 8) {
    barrier(); //! gl_LocalInvocationID.x
  }

  if (gl_SubgroupID == 0) {
    subgroupBarrier();
    barrier(); //! gl_SubgroupID
  }
  if (subgroupAdd(lane) > 8) subgroupBarrier();
  if (subgroupInclusiveAdd(1u) > 8) {
    subgroupBarrier(); //! OpGroupNonUniformIAdd
  }
  if (atomicAdd(data.total, 1) == 0) {
    barrier(); //! OpAtomicIAdd
  }
  if (lane >= data.count) return;
  barrier(); //! gl_LocalInvocationID.x
}
