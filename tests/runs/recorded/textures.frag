#version 450
// Sampling, fetching, gathering and querying, with the nearest texel and repeating coordinates.
layout(location = 0) in vec4 given;
layout(binding = 0) uniform sampler2D flat2;
layout(binding = 1) uniform sampler2DArray layers;
layout(binding = 2) uniform sampler3D volume;
layout(binding = 3) uniform samplerCube cube;
layout(binding = 4) uniform texture2D apart;
layout(binding = 5) uniform sampler nearest;
layout(binding = 6) buffer Out { vec4 texels[22]; ivec4 sizes[3]; };

void main() {
  vec4 at = given * 1.37 - 0.6;
  ivec3 corner = ivec3(greaterThan(given.xyz, vec3(0.7)));
  vec2 side = at.xy / 3.0;
  texels = vec4[](
    texture(flat2, at.xy), textureLod(flat2, at.zw, 2.0), texture(flat2, at.yz, 1.0), textureOffset(flat2, at.xy, ivec2(1, -2)),
    textureGrad(flat2, at.wx, at.xy, at.zw), textureProj(flat2, vec3(at.xy, 0.3)), texture(sampler2D(apart, nearest), at.xz),
    texture(layers, vec3(at.xy, 0.6)), texture(layers, vec3(at.zw, -3.0)), texture(volume, at.xyz),
    texture(cube, vec3(1, side)), texture(cube, vec3(-1, side)), texture(cube, vec3(side.x, 1, side.y)),
    texture(cube, vec3(side.x, -1, side.y)), texture(cube, vec3(side, 1)), texture(cube, vec3(side, -1)),
    texelFetch(flat2, corner.xy, 0), texelFetch(layers, corner, 0), texelFetchOffset(volume, corner - ivec3(0, 0, 1), 0, ivec3(0, 0, 1)),
    textureGather(flat2, at.xy, 2), textureGatherOffset(layers, vec3(at.zw, 1), ivec2(1, 0), 1),
    textureGather(cube, vec3(side / 4.0, -1), 3));
  sizes = ivec4[](
    ivec4(textureSize(flat2, 0), textureSize(cube, 0)), ivec4(textureSize(layers, 0), textureQueryLevels(flat2)),
    ivec4(textureSize(volume, 0), 0));
}
