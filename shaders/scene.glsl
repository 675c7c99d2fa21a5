// Every OpenGL shader. The renderer defines one of MESH, FLAT and OVERLAY, and one of VERTEX and FRAGMENT.
// scene.hlsl draws the same pictures.

layout(std140) uniform Scene {
    mat4 transform;
    vec4 range;
    vec4 rectangle;
    vec4 grid;
    ivec4 origin;
};
uniform sampler2D colormap;

const vec3 NOT_FINITE = vec3(1.0, 0.0, 1.0);

// A vertex's place in the colour range, its light, and its tint toward NOT_FINITE. kernels/sample/mesh.h has the encoding.
vec3 shade_of(vec4 vertex)
{
    // Negative or NaN. By its bits, because NVIDIA's compiler assumes that no float is NaN.
    if (floatBitsToUint(vertex.w) >= 0x7F800000u)
        return vec3(0.5, 1.0, 1.0);
    float tint = floor(0.5 * vertex.w);
    return vec3(clamp((vertex.z / 16.0 - range.x) * range.y, 0.0, 1.0), vertex.w - 2.0 * tint, tint / 255.0);
}

vec4 colour_of(vec3 shade)
{
    vec3 base = textureLod(colormap, vec2(shade.x * (255.0 / 256.0) + 0.5 / 256.0, 0.5), 0.0).rgb;
    vec3 lit = base * min(shade.y, 1.0) + max(shade.y - 1.0, 0.0);
    return vec4(mix(lit, NOT_FINITE, shade.z), 1.0);
}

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
VARYING vec3 shade;
#ifdef VERTEX
layout(location = 0) in vec4 vertex;
layout(location = 1) in vec2 corner; // of a dot; zero otherwise
void main()
{
    shade = shade_of(vertex);
    gl_Position = transform * vec4(vertex.xy, shade.x, 1.0);
    gl_Position.xy += corner * range.zw;
}
#else
void main()
{
    fragment = colour_of(shade);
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
    fragment = colour_of(shade_of(texelFetch(vertices, origin.z + int(cell.y) * int(grid.x) + int(cell.x))));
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
