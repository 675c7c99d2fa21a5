// Every Direct3D 11 shader; scene.glsl draws the same pictures. This keeps to what Wine's compiler also takes:
// no functions, frac, ?: or Buffer<>. So the flat view first plots each vertex as one texel, then stretches that texture.

cbuffer Scene : register(b0)
{
    float4 transform_x;
    float4 transform_y;
    float4 transform_z;
    float4 transform_w;
    float4 range;
    float4 rectangle;
    float4 grid;
    float4 style;
    float4 absent;
};
Texture2D colormap : register(t0);
Texture2D atlas : register(t1);
Texture2D cells : register(t2);
SamplerState smooth_sampler : register(s0);
SamplerState sharp_sampler : register(s1);

struct Varyings {
    float4 position : SV_Position;
    float4 data : TEXCOORD0;
    float4 tint : TEXCOORD1;
};

// A vertex's place in the colour range, its light, its tint, and its share of absent cells. saturate() makes 0 of NaN.
#define HAS_VALUE(vertex) saturate(vertex.w * 1000.0 + 1.0)
#define PACKED(vertex) (16777216.0 * saturate(vertex.z / 16777216.0))
#define SHADE(vertex) \
    float half_light = 4096.0 * saturate(vertex.w / 8192.0); \
    float gaps = floor(half_light / 256.0); \
    float4 shade = lerp(lerp(float4(0.5, 1.0, 1.0, 0.0), float4(0.0, 1.0, 0.0, 1.0), saturate(1.0 - 1000.0 * abs(vertex.w + 2.0))), \
                        float4(saturate((vertex.z / 16.0 - range.x) * range.y), 2.0 * (half_light - floor(half_light)), \
                               (floor(half_light) - 256.0 * gaps) / 255.0, gaps / 15.0), \
                        HAS_VALUE(vertex))

#define MAPPED(place) colormap.Sample(smooth_sampler, float2(place * (255.0 / 256.0) + 0.5 / 256.0, 0.5)).rgb
#define STRIPE(position) \
    float diagonal = (position.x + position.y + 0.5) / 8.0; \
    float stripe = saturate(1000.0 * (diagonal - floor(diagonal) - 0.7))
#define FINISH(base, shade) \
    lerp(lerp(base, absent.rgb + absent.a * stripe, shade.w) * min(shade.y, 1.0) + max(shade.y - 1.0, 0.0), \
         float3(1.0, 0.0, 1.0), shade.z)

#define CLIP(place, size) float4(2.0 * place.x / size.x - 1.0, 1.0 - 2.0 * place.y / size.y, 0.0, 1.0)

#define RETURN(where, values, colour) \
    Varyings result; \
    result.position = where; \
    result.data = values; \
    result.tint = colour; \
    return result

// OpenGL's depth runs from -w to w, and Direct3D's from 0.
#define PROJECT(vertex, offset) \
    SHADE(vertex); \
    float raised = style.y * HAS_VALUE(vertex); \
    float places = PACKED(vertex) / 16384.0; \
    float height = lerp(shade.x, places - floor(places), raised); \
    shade.x = lerp(shade.x, floor(places) / 1023.0, raised); \
    float4 p = transform_x * vertex.x + transform_y * vertex.y + transform_z * height + transform_w; \
    float4 projected = float4(p.xy + offset, 0.5 * (p.z + p.w), p.w); \
    RETURN(projected, shade, shade)

Varyings mesh_vertex(float4 vertex : POSITION)
{
    PROJECT(vertex, 0.0);
}

Varyings dot_vertex(float4 vertex : POSITION, float2 corner : TEXCOORD0)
{
    PROJECT(vertex, corner * range.zw);
}

Varyings cell_vertex(float4 vertex : POSITION, uint id : SV_VertexID)
{
    float index = (float)id;
    float guess = floor(index / grid.x);
    float row = guess + floor((index - guess * grid.x + 0.5) / grid.x); // mends the rounding of a large quotient
    float2 texel = float2(index - row * grid.x + 0.5, row + 0.5);
    SHADE(vertex);
    float3 bytes = floor(PACKED(vertex) / float3(65536.0, 256.0, 1.0));
    float4 own = float4((bytes - 256.0 * float3(0.0, bytes.x, bytes.y)) / 255.0, 0.0);
    float4 clipped = CLIP(texel, grid);
    RETURN(clipped, shade, own);
}

float4 shaded_pixel(Varyings given) : SV_Target
{
    STRIPE(given.position);
    float3 base = MAPPED(given.data.x);
    return float4(FINISH(base, given.data), 1.0);
}

// The stripes come later, pixel by pixel, so alpha holds how much of them shows.
float4 cell_pixel(Varyings given) : SV_Target
{
    float stripe = 0.0;
    float3 base = lerp(MAPPED(given.data.x), given.tint.rgb, style.x);
    return float4(FINISH(base, given.data), given.data.w * (1.0 - given.data.z));
}

// The flat field's quad comes as overlay vertices too.
Varyings overlay_vertex(float4 vertex : POSITION, float4 colour : COLOR)
{
    float2 picture = grid.zw;
    float4 clipped = CLIP(vertex, picture);
    RETURN(clipped, vertex, colour);
}

float4 flat_pixel(Varyings given) : SV_Target
{
    float2 pixel = floor(given.data.xy) + 0.5 - rectangle.xy;
    float2 cell = floor(pixel * grid.xy / (rectangle.zw - rectangle.xy) + 0.0002);
    float4 plain = cells.Sample(sharp_sampler, (cell + 0.5) / grid.xy);
    STRIPE(given.position);
    return float4(plain.rgb + plain.a * absent.a * stripe, 1.0);
}

float4 overlay_pixel(Varyings given) : SV_Target
{
    return float4(given.tint.rgb, given.tint.a * atlas.Sample(sharp_sampler, given.data.zw).r);
}
