/* Formats that fieldscope does not read, and the Python that does. */
#include "formats.h"

static const struct {
    const char *name, *magic; /* which may be NULL */
    int offset;
    const char *extensions, *module, *before, *after; /* the last two go round the path */
} formats[] = {
    {"a JPEG", "\xFF\xD8\xFF", 0, "", "numpy, PIL.Image", "numpy.asarray(PIL.Image.open(", ").convert('F'))"},
    {"a picture", "GIF8", 0, ".bmp .webp .pgm .ppm", "numpy, PIL.Image", "numpy.asarray(PIL.Image.open(",
     ").convert('F'))"},
    {"a MATLAB file from before 7.3, which save -v7.3 would mend", "MATLAB 5.0", 0, ".mat", "scipy.io",
     "scipy.io.loadmat(", ")['NAME']"},
    {"FITS", "SIMPLE  =", 0, ".fits .fit .fits.gz", "astropy.io.fits", "astropy.io.fits.getdata(", ")"},
    {"GRIB", "GRIB", 0, ".grib .grib2 .grb", "xarray", "xarray.open_dataset(",
     ", engine='cfgrib')['NAME'].values"},
    {"HDF4", "\x0E\x03\x13\x01", 0, "", "pyhdf.SD", "pyhdf.SD.SD(", ").select('NAME')[:]"},
    {"Zarr", NULL, 0, ".zarr .zarr/", "zarr", "zarr.open(", ", mode='r')[:]"},
    {"DICOM", "DICM", 128, ".dcm", "pydicom", "pydicom.dcmread(", ").pixel_array"},
    {"NIfTI", NULL, 0, ".nii .nii.gz", "nibabel", "nibabel.load(", ").get_fdata()[:, :, 0]"},
    {"VTK", "# vtk", 0, ".vti .vtk", "pyvista", "(g := pyvista.read(",
     ")).active_scalars.reshape(g.dimensions[::-1])[0]"},
    {"OpenEXR", "\x76\x2F\x31\x01", 0, "", "OpenEXR", "OpenEXR.File(",
     ", separate_channels=True).channels()['R'].pixels"},
    {"a file of PyTorch's", NULL, 0, ".pt .pth", "torch", "torch.load(", ", weights_only=True)"},
    {"a Python pickle, which runs code when it is loaded", "\x80\x04", 0, ".pkl .pickle", "pickle",
     "pickle.load(open(", ", 'rb'))"},
    {"a gzipped file", "\x1F\x8B", 0, "", "gzip, numpy", "numpy.load(gzip.open(", "))"},
    {"a table", NULL, 0, ".csv", "numpy", "numpy.genfromtxt(", ", delimiter=',')"},
    {"a table", NULL, 0, ".txt .tsv", "numpy", "numpy.genfromtxt(", ")"}};

static bool has_any_extension(const char *path, const char *extensions)
{
    bool has = false;
    for (size_t length; *extensions; extensions += length + (extensions[length] == ' ')) {
        char one[16];
        length = strcspn(extensions, " ");
        TEXT_SET(one, "%.*s", (int)length, extensions);
        has = has || text_ends_with(path, one);
    }
    return has;
}

/* By its name first, since several are gzipped. -1 if it is none. */
static int recognise(const char *path, const char *magic)
{
    for (size_t i = 0; i < COUNT(formats); i++)
        if (has_any_extension(path, formats[i].extensions))
            return (int)i;
    for (size_t i = 0; i < COUNT(formats); i++)
        if (formats[i].magic &&
            memcmp(magic + formats[i].offset, formats[i].magic, strlen(formats[i].magic)) == 0)
            return (int)i;
    return -1;
}

fsc_status refuse_foreign(const char *path, const char magic[MAGIC_BYTES], failure *why)
{
    const int i = recognise(path, magic);
    TEXT_SET(why->text, "%s is not in the .npy, .npz, PNG, TIFF, HDF5 or NetCDF format", path);
    if (i < 0) {
        TEXT_ADD(why->text, "; if it is nothing but values, add --raw TYPE:WxH");
        return FSC_ERROR_ARGUMENT;
    }
    TEXT_ADD(why->text,
             "; it looks like %s. Python shows it:\n  import fieldscope, %s; fieldscope.View().hold(%s'",
             formats[i].name, formats[i].module, formats[i].before);
    for (const unsigned char *c = (const unsigned char *)path; *c; c++)
        TEXT_ADD(why->text, *c < ' ' ? "\\x%02x" : *c == '\'' || *c == '\\' ? "\\%c" : "%c", *c);
    TEXT_ADD(why->text, "'%s)", formats[i].after);
    return FSC_ERROR_ARGUMENT;
}
