#version 450
// Votes, ballots, shuffles, scans and quads, in subgroups of four, with all lanes and with some.
#extension GL_KHR_shader_subgroup_vote : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_shuffle_relative : require
#extension GL_KHR_shader_subgroup_quad : require
layout(local_size_x = 8) in;
layout(binding = 0) readonly buffer In { uint given[8]; float reals[8]; };
layout(binding = 1) buffer Out { uint words[8][30]; vec4 sums[8]; };

void main() {
  uint lane = gl_LocalInvocationIndex, place = gl_SubgroupInvocationID, at = 0u;
  uint own = (given[lane] + 8u * lane + 1u) * 2654435761u;
#define PUT(value) words[lane][at++] = uint(value)
  PUT(gl_SubgroupSize + 10u * gl_NumSubgroups + 100u * gl_SubgroupID + 1000u * place);
  PUT(gl_SubgroupEqMask.x | gl_SubgroupLtMask.x << 4 | gl_SubgroupLeMask.x << 8 | (gl_SubgroupGtMask.x & 15u) << 12);
  PUT(subgroupBroadcast(own, 2u)); PUT(subgroupShuffle(own, given[lane] % 4u)); PUT(subgroupShuffleXor(own, 3u));
  uint up = subgroupShuffleUp(own, 1u), down = subgroupShuffleDown(own, 2u);
  PUT(place >= 1u ? up : 0u); PUT(place < 2u ? down : 0u);
  PUT(subgroupQuadBroadcast(own, 1u)); PUT(subgroupQuadSwapHorizontal(own));
  PUT(subgroupQuadSwapVertical(own)); PUT(subgroupQuadSwapDiagonal(own));
  PUT(subgroupInverseBallot(uvec4(5, 0, 0, 0)));
  if ((given[lane] + lane) % 3u == 0u) return;
  uvec4 ballot = subgroupBallot(own > 0x80000000u), present = subgroupBallot(true);
  PUT(subgroupElect()); PUT(subgroupBroadcastFirst(own));
  PUT(uint(subgroupAll(own > 0x40000000u)) | uint(subgroupAny(own > 0xc0000000u)) << 1 | uint(subgroupAllEqual(own >> 31)) << 2);
  PUT(ballot.x); PUT(subgroupBallotBitExtract(ballot, 1u)); PUT(subgroupBallotBitCount(ballot));
  PUT(subgroupBallotInclusiveBitCount(present) + 10u * subgroupBallotExclusiveBitCount(ballot));
  PUT(subgroupBallotFindLSB(present) + 10u * subgroupBallotFindMSB(present));
  PUT(subgroupAdd(own)); PUT(subgroupInclusiveMul(own)); PUT(subgroupExclusiveAdd(own));
  PUT(subgroupExclusiveMin(own)); PUT(subgroupExclusiveMax(int(own))); PUT(subgroupMin(int(own))); PUT(subgroupMax(own));
  PUT(subgroupExclusiveAnd(own)); PUT(subgroupInclusiveOr(own)); PUT(subgroupXor(own));
  float x = reals[lane];
  sums[lane] = vec4(subgroupAdd(x), subgroupExclusiveMul(x), subgroupInclusiveMin(x), subgroupMax(x));
}
