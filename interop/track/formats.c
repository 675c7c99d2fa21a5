#include "formats.h"

/* From NVIDIA's reference for cuGraphicsGLRegisterImage: one, two or four channels of 8, 16 or 32 bits. */
static bool is_listed(unsigned format)
{
    static const unsigned spans[][2] = {{0x1903, 0x1903}, /* RED */
                                        {0x1906, 0x1906}, /* ALPHA */
                                        {0x1908, 0x190A}, /* RGBA, LUMINANCE, LUMINANCE_ALPHA */
                                        {0x803C, 0x803C}, /* ALPHA8 */
                                        {0x803E, 0x803E}, /* ALPHA16 */
                                        {0x8040, 0x8040}, /* LUMINANCE8 */
                                        {0x8042, 0x8042}, /* LUMINANCE16 */
                                        {0x8045, 0x8045}, /* LUMINANCE8_ALPHA8 */
                                        {0x8048, 0x8049}, /* LUMINANCE16_ALPHA16, INTENSITY */
                                        {0x804B, 0x804B}, /* INTENSITY8 */
                                        {0x804D, 0x804D}, /* INTENSITY16 */
                                        {0x8058, 0x8058}, /* RGBA8 */
                                        {0x805B, 0x805B}, /* RGBA16 */
                                        {0x8227, 0x8227}, /* RG */
                                        {0x8229, 0x823C},
                                        /* R8 to RG32UI */};
    for (size_t i = 0; i < COUNT(spans); i++)
        if (format >= spans[i][0] && format <= spans[i][1])
            return true;
    /* The float and the integer formats come in runs of six, of which RGB is the second. */
    const unsigned floats = 0x8814, integers = 0x8D70;
    return (format - floats < 12 && (format - floats) % 6 != 1) ||
           (format - integers < 36 && (format - integers) % 6 != 1);
}

/* OpenGL 1.0's names for LUMINANCE, LUMINANCE_ALPHA and RGBA. They are not listed, but CUDA takes them. */
static bool counts_listed_channels(unsigned format)
{
    return format == 1 || format == 2 || format == 4;
}

fsc_status track_check_gl_format(tracker *t, const char *label, unsigned internal_format)
{
    static const struct {
        unsigned format;
        const char *name;
    } usual[] = {{0x1907, "GL_RGB"},
                 {0x8051, "GL_RGB8"},
                 {0x8054, "GL_RGB16"},
                 {0x8815, "GL_RGB32F"},
                 {0x881B, "GL_RGB16F"},
                 {0x8059, "GL_RGB10_A2"},
                 {0x8056, "GL_RGBA4"},
                 {0x8057, "GL_RGB5_A1"},
                 {0x8D62, "GL_RGB565"},
                 {0x8C3A, "GL_R11F_G11F_B10F"},
                 {0x8C3D, "GL_RGB9_E5"},
                 {0x8F94, "GL_R8_SNORM"},
                 {0x8F97, "GL_RGBA8_SNORM"},
                 {0x8F9B, "GL_RGBA16_SNORM"},
                 {0x1902, "GL_DEPTH_COMPONENT"},
                 {0x81A5, "GL_DEPTH_COMPONENT16"},
                 {0x8C41, "GL_SRGB8"},
                 {0x8C43, "GL_SRGB8_ALPHA8"},
                 {0x81A6, "GL_DEPTH_COMPONENT24"},
                 {0x8CAC, "GL_DEPTH_COMPONENT32F"},
                 {0x88F0, "GL_DEPTH24_STENCIL8"}};
    if (is_listed(internal_format) || counts_listed_channels(internal_format))
        return FSC_OK;
    char name[32];
    TEXT_SET(name, "0x%04X", internal_format);
    for (size_t i = 0; i < COUNT(usual); i++)
        if (usual[i].format == internal_format)
            TEXT_SET(name, "%s", usual[i].name);
    return REPORT(t->reporter, RULE_IMAGE_FORMAT, label, NULL,
                  "its format, %s, is not one that CUDA can share", name);
}

fsc_status track_report_dxgi_format(tracker *t, const char *label, unsigned format)
{
    const finding about = {RULE_IMAGE_FORMAT, label,
                           .fix = "Use a typed colour format with one, two or four channels of 8, 16 or 32 "
                                  "bits, such as DXGI_FORMAT_R8G8B8A8_UNORM."};
    return report(t->reporter, about, "its format, DXGI_FORMAT %u, is not one that CUDA can share", format);
}
