/* A library whose constructor runs the program's code, as that of a global C++ object does. */
void run_in_constructor(void);

__attribute__((constructor)) static void construct(void)
{
    run_in_constructor();
}
