// Every OpenGL shader. The renderer defines one of MESH, FLAT and OVERLAY, and one of VERTEX and FRAGMENT.
// PLAIN leaves out stripes and a height of its own, which cost a surface a tenth of its time.
// scene.hlsl draws the same pictures.

layout(std140) uniform Scene {
    mat4 transform;
    vec4 range;
    vec4 rectangle;
    vec4 grid;
    vec4 style;
    vec4 absent;
    ivec4 origin;
};
uniform sampler2D colormap;

const vec3 NOT_FINITE = vec3(1.0, 0.0, 1.0);

// A vertex's place in the colour range, its light, its tint toward NOT_FINITE, and its share of absent cells.
// kernels/sample/mesh.h has the encoding.
vec4 shade_of(vec4 vertex)
{
    // -2, then all else that is negative or NaN. By its bits, because NVIDIA's compiler assumes that no float is NaN.
    if (floatBitsToUint(vertex.w) == 0xC0000000u)
        return vec4(0.0, 1.0, 0.0, 1.0);
    if (floatBitsToUint(vertex.w) >= 0x7F800000u)
        return vec4(0.5, 1.0, 1.0, 0.0);
    float gaps = floor(vertex.w / 512.0), rest = vertex.w - 512.0 * gaps, tint = floor(0.5 * rest);
    return vec4(clamp((vertex.z / 16.0 - range.x) * range.y, 0.0, 1.0), rest - 2.0 * tint, tint / 255.0, gaps / 15.0);
}

#ifdef FRAGMENT
vec3 mapped(float place)
{
    return textureLod(colormap, vec2(place * (255.0 / 256.0) + 0.5 / 256.0, 0.5), 0.0).rgb;
}

vec4 colour_of(vec3 base, vec4 shade)
{
#ifndef PLAIN
    float stripe = step(0.7, fract((gl_FragCoord.x + style.z - gl_FragCoord.y + 0.5) / 8.0));
    base = mix(base, absent.rgb + absent.a * stripe, shade.w);
#endif
    vec3 lit = base * min(shade.y, 1.0) + max(shade.y - 1.0, 0.0);
    return vec4(mix(lit, NOT_FINITE, shade.z), 1.0);
}
#endif

vec4 clip_of(vec2 pixel)
{
    return vec4(2.0 * pixel.x / grid.z - 1.0, 1.0 - 2.0 * pixel.y / grid.w, 0.0, 1.0);
}

#ifdef VERTEX
#define VARYING out
#else
#define VARYING in
out vec4 fragment;
#endif

#ifdef MESH
VARYING vec4 shade;
#ifdef VERTEX
layout(location = 0) in vec4 vertex;
layout(location = 1) in vec2 corner; // of a dot; zero otherwise
void main()
{
    shade = shade_of(vertex);
    float height = shade.x;
#ifndef PLAIN
    if (style.y > 0.0 && floatBitsToUint(vertex.w) < 0x7F800000u) {
        shade.x = floor(vertex.z / 16384.0) / 1023.0;
        height = fract(vertex.z / 16384.0);
    }
#endif
    gl_Position = transform * vec4(vertex.xy, height, 1.0);
    gl_Position.xy += corner * range.zw;
}
#else
void main()
{
    fragment = colour_of(mapped(shade.x), shade);
}
#endif
#endif

#ifdef FLAT
#ifdef VERTEX
void main()
{
    gl_Position = clip_of(vec2(rectangle[2 * (gl_VertexID & 1)], rectangle[1 + (gl_VertexID & 2)]));
}
#else
uniform samplerBuffer vertices;
void main()
{
    vec2 in_tile = gl_FragCoord.xy - vec2(origin.xy);
    vec2 pixel = vec2(in_tile.x, grid.w - in_tile.y) - rectangle.xy;
    vec2 cell = min(floor(pixel * grid.xy / (rectangle.zw - rectangle.xy) + 0.0002), grid.xy - 1.0);
    vec4 vertex = texelFetch(vertices, origin.z + int(cell.y) * int(grid.x) + int(cell.x)), shade = shade_of(vertex);
    vec3 base = mapped(shade.x);
#ifndef PLAIN
    if (style.x > 0.0)
        base = vec3((ivec3(vertex.z) >> ivec3(16, 8, 0)) & 255) / 255.0;
#endif
    fragment = colour_of(base, shade);
}
#endif
#endif

#ifdef OVERLAY
VARYING vec2 place;
VARYING vec4 tint;
#ifdef VERTEX
layout(location = 0) in vec4 vertex;
layout(location = 1) in vec4 colour;
void main()
{
    gl_Position = clip_of(vertex.xy);
    place = vertex.zw;
    tint = colour;
}
#else
uniform sampler2D atlas;
void main()
{
    fragment = vec4(tint.rgb, tint.a * textureLod(atlas, place, 0.0).r);
}
#endif
#endif
