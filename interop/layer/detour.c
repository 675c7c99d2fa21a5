#include "detour.h"

#include "modules.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    const char *bytes;
    size_t size;
} elf_file;

static const void *part(elf_file file, size_t offset, size_t size)
{
    return offset <= file.size && size <= file.size - offset ? file.bytes + offset : NULL;
}

/* Its place in the module, or 0. The static runtime's functions are local, so only the file lists them. */
static uintptr_t offset_of(elf_file file, const char *symbol)
{
    const ElfW(Ehdr) *header = part(file, 0, sizeof *header);
    const ElfW(Shdr) *sections =
        header ? part(file, header->e_shoff, header->e_shnum * sizeof *sections) : NULL;
    const size_t length = strlen(symbol) + 1;
    for (const ElfW(Shdr) *s = sections; s && s < sections + header->e_shnum; s++) {
        const bool lists =
            (s->sh_type == SHT_SYMTAB || s->sh_type == SHT_DYNSYM) && s->sh_link < header->e_shnum;
        const ElfW(Sym) *entries = lists ? part(file, s->sh_offset, s->sh_size) : NULL;
        for (size_t i = 0; entries && i < s->sh_size / sizeof *entries; i++) {
            const char *name = part(file, sections[s->sh_link].sh_offset + entries[i].st_name, length);
            if (entries[i].st_shndx != SHN_UNDEF && ELF64_ST_TYPE(entries[i].st_info) == STT_FUNC && name &&
                memcmp(name, symbol, length) == 0)
                return entries[i].st_value;
        }
    }
    return 0;
}

static uintptr_t offset_in_file(const char *path, const char *symbol)
{
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    struct stat about;
    if (file < 0)
        return 0;
    void *bytes = fstat(file, &about) == 0
                      ? mmap(NULL, (size_t)about.st_size, PROT_READ, MAP_PRIVATE, file, 0)
                      : MAP_FAILED;
    close(file);
    if (bytes == MAP_FAILED)
        return 0;
    const uintptr_t offset = offset_of((elf_file){bytes, (size_t)about.st_size}, symbol);
    munmap(bytes, (size_t)about.st_size);
    return offset;
}

void detour_find(const char *symbol, void (*found)(unsigned char *code))
{
    const struct link_map *module = module_of_layer();
    while (module->l_prev)
        module = module->l_prev;
    for (; module; module = module->l_next) {
        const uintptr_t offset = offset_in_file(*module->l_name ? module->l_name : "/proc/self/exe", symbol);
        unsigned char *code = (unsigned char *)(module->l_addr + offset);
        if (offset && module_of(code) == module)
            found(code);
    }
}

#ifdef __x86_64__

enum { JUMP_BYTES = 12 };

/* Of an instruction that means the same at any address and leaves rax alone; 0 for all but these few. */
static size_t movable_length(const unsigned char *code)
{
    const bool copies_register = (code[0] & 0xFA) == 0x48 && code[1] == 0x89 && code[2] >= 0xC0;
    if ((code[0] & 0xF8) == 0x50) /* push */
        return 1;
    if (code[0] == 0x41 && (code[1] & 0xF8) == 0x50) /* push of r8 to r15 */
        return 2;
    if (copies_register && ((code[0] & 1) || (code[2] & 7)))
        return 3;
    return memcmp(code, "\xF3\x0F\x1E\xFA", 4) == 0 ? 4 : 0; /* endbr64 */
}

/* Through rax, which holds nothing at the start of a function with fixed arguments. */
static void write_jump(unsigned char *at, uintptr_t to)
{
    const unsigned char load[] = {0x48, 0xB8}, jump[] = {0xFF, 0xE0};
    memcpy(at, load, sizeof load);
    memcpy(at + sizeof load, &to, sizeof to);
    memcpy(at + sizeof load + sizeof to, jump, sizeof jump);
}

os_function detour_install(unsigned char *code, os_function replacement)
{
    size_t moved = 0;
    while (moved < JUMP_BYTES && movable_length(code + moved))
        moved += movable_length(code + moved);
    const size_t page = (size_t)sysconf(_SC_PAGESIZE), before = (uintptr_t)code % page;
    unsigned char *original =
        moved >= JUMP_BYTES ? mmap(NULL, page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
                            : MAP_FAILED;
    if (original == MAP_FAILED)
        return NULL;
    memcpy(original, code, moved);
    write_jump(original + moved, (uintptr_t)(code + moved));
    if (mprotect(original, page, PROT_READ | PROT_EXEC) != 0 ||
        mprotect(code - before, before + JUMP_BYTES, PROT_READ | PROT_WRITE | PROT_EXEC) != 0) {
        munmap(original, page);
        return NULL;
    }
    write_jump(code, (uintptr_t)replacement);
    mprotect(code - before, before + JUMP_BYTES, PROT_READ | PROT_EXEC);
    return (os_function)(uintptr_t)original;
}

#else

os_function detour_install(unsigned char *code, os_function replacement)
{
    (void)code, (void)replacement;
    return NULL;
}

#endif
