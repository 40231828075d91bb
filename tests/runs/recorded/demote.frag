#version 450
// A demoted neighbour still gives derivatives, and a demoted fragment writes no more.
#extension GL_EXT_demote_to_helper_invocation : require
layout(location = 0) in float slope;
layout(binding = 0) buffer Log { float derivative; uint before, after; };

void main() {
  if (gl_FragCoord.x > 1.0) demote;
  derivative = dFdxFine(gl_FragCoord.x * slope);
  before = helperInvocationEXT() ? 20u : 10u;
  if (slope != 0.0) demote;
  after = 30u;
}
