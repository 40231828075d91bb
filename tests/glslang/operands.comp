// Has an operand of each kind that glslang spells in its own way. The two files beside it come from
// glslang -V -H -g --target-env vulkan1.2 operands.comp -o operands.spv > operands.txt
#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_control_flow_attributes2 : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_debug_printf : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_memory_scope_semantics : require
#pragma use_vulkan_memory_model
layout(local_size_x_id = 1) in;
layout(constant_id = 0) const int count = -3;
const int twice = count * 2;
layout(buffer_reference) buffer Link { coherent int value; };
layout(binding = 0) buffer Data { Link link; double wide; float16_t narrow; int64_t big; int8_t tiny; vec4 colour; };
layout(binding = 1) uniform sampler2DArrayShadow shadows[];
layout(binding = 2, rgba8) uniform image2DMS samples;

float pick(vec4 from, int at) { return from[at]; }

void main() {
  [[dependency_length(4), dont_unroll]] for (int i = 0; i < twice; i++) {
    switch (i) {
      case -1: wide = -2.5lf; break;
      case 7: narrow = 1.5hf; big = -5000000000l; tiny = int8_t(-2); break;
    }
    link.value += subgroupInclusiveAdd(i);
  }
  colour.x = sqrt(pick(imageLoad(samples, ivec2(0), 1), count));
  colour.y = textureGradOffset(shadows[nonuniformEXT(link.value)], colour, vec2(0.1), vec2(1e30), ivec2(1));
  debugPrintfEXT("\"%d\" \\", count);
}
