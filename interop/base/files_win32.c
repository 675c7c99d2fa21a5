#include "win32.h"

#include <errno.h>
#include <io.h>
#include <stdlib.h>
#include <string.h>

static bool failed(void)
{
    const DWORD error = GetLastError();
    errno = error == ERROR_FILE_NOT_FOUND || error == ERROR_PATH_NOT_FOUND     ? ENOENT
            : error == ERROR_ACCESS_DENIED || error == ERROR_SHARING_VIOLATION ? EACCES
            : error == ERROR_DISK_FULL                                         ? ENOSPC
            : error == ERROR_INVALID_NAME                                      ? EINVAL
                                                                               : EIO;
    return false;
}

os_file_info os_file_stat(const char *path)
{
    WIN32_FILE_ATTRIBUTE_DATA about;
    if (_stricmp(path, "nul") == 0)
        return (os_file_info){OS_SPECIAL, 0};
    if (!GetFileAttributesExW(widen(path).text, GetFileExInfoStandard, &about))
        return failed(), (os_file_info){OS_MISSING, 0};
    return (os_file_info){about.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY ? OS_FOLDER : OS_FILE,
                          (uint64_t)about.nFileSizeHigh << 32 | about.nFileSizeLow};
}

FILE *os_file_open(const char *path, const char *mode)
{
    const wchar_t flags[] = {(wchar_t)mode[0], L'b', L'N', 0};
    return _wfopen(widen(path).text, flags);
}

bool os_file_writable(const char *path)
{
    return os_file_stat(path).kind == OS_SPECIAL || _waccess(widen(path).text, 2) == 0;
}

bool os_file_sync(const char *path)
{
    HANDLE file = CreateFileW(widen(path).text, GENERIC_WRITE, FILE_SHARE_READ, NULL, OPEN_EXISTING, 0, NULL);
    if (file == INVALID_HANDLE_VALUE)
        return failed();
    const bool synced = FlushFileBuffers(file) || failed();
    CloseHandle(file);
    return synced;
}

bool os_file_replace(const char *from, const char *to)
{
    return MoveFileExW(widen(from).text, widen(to).text, MOVEFILE_REPLACE_EXISTING) || failed();
}

void os_file_remove(const char *path)
{
    DeleteFileW(widen(path).text);
}

void os_file_resolve(const char *path, char *out)
{
    wide_text full;
    const DWORD length = GetFullPathNameW(widen(path).text, OS_PATH_MAX, full.text, NULL);
    if (length == 0 || length >= OS_PATH_MAX || !narrow(full.text, out, OS_PATH_MAX))
        snprintf(out, OS_PATH_MAX, "%s", path);
}

static bool identify(const char *path, BY_HANDLE_FILE_INFORMATION *out)
{
    HANDLE file = CreateFileW(widen(path).text, 0, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                              NULL, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, NULL);
    if (file == INVALID_HANDLE_VALUE)
        return false;
    const bool known = GetFileInformationByHandle(file, out);
    CloseHandle(file);
    return known;
}

bool os_file_same(const char *a, const char *b)
{
    BY_HANDLE_FILE_INFORMATION about[2];
    char resolved[2][OS_PATH_MAX];
    if (identify(a, &about[0]) && identify(b, &about[1]))
        return about[0].dwVolumeSerialNumber == about[1].dwVolumeSerialNumber &&
               about[0].nFileIndexHigh == about[1].nFileIndexHigh &&
               about[0].nFileIndexLow == about[1].nFileIndexLow;
    os_file_resolve(a, resolved[0]);
    os_file_resolve(b, resolved[1]);
    return CompareStringOrdinal(widen(resolved[0]).text, -1, widen(resolved[1]).text, -1, TRUE) == CSTR_EQUAL;
}

bool os_folder_make(const char *path)
{
    CreateDirectoryW(widen(path).text, NULL);
    return os_file_stat(path).kind == OS_FOLDER;
}

bool os_cache_folder(char *out)
{
    char root[OS_PATH_MAX / 2];
    const wchar_t *local = _wgetenv(L"LOCALAPPDATA"), *chosen = local ? local : _wgetenv(L"TEMP");
    if (!chosen || !narrow(chosen, root, sizeof root))
        return false;
    snprintf(out, OS_PATH_MAX, "%s\\fieldscope", root);
    return os_folder_make(out);
}

bool os_is_terminal(FILE *stream)
{
    /* Only one that takes the escape sequence which wipes the progress bar. */
    HANDLE handle = (HANDLE)_get_osfhandle(_fileno(stream));
    DWORD mode;
    return GetConsoleMode(handle, &mode) && SetConsoleMode(handle, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
}

void os_file_match(const char *pattern, void (*found)(void *user, const char *path), void *user)
{
    size_t folder = strlen(pattern);
    while (folder > 0 && !strchr(OS_SEPARATORS ":", pattern[folder - 1]))
        folder--;
    char path[OS_PATH_MAX];
    WIN32_FIND_DATAW entry;
    HANDLE search = FindFirstFileW(widen(pattern).text, &entry);
    if (search == INVALID_HANDLE_VALUE)
        return;
    snprintf(path, sizeof path, "%.*s", (int)folder, pattern);
    do {
        if (entry.cFileName[0] != L'.' && WideCharToMultiByte(CP_UTF8, 0, entry.cFileName, -1, path + folder,
                                                              (int)(sizeof path - folder), NULL, NULL))
            found(user, path);
    } while (FindNextFileW(search, &entry));
    FindClose(search);
}
