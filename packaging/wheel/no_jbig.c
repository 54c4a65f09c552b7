/* Takes the place of JBIG-KIT, to which Debian's libtiff is linked, since that is under the GPL. Tacit reads TIFF files
 * by rows, which the JBIG codec cannot give, so nothing is lost. The arguments do not matter. */

enum { not_implemented = 7 << 4 };

int jbg_dec_in(void) { return not_implemented; }
int jbg_newlen(void) { return not_implemented; }
const char* jbg_strerror(void) { return "JBIG compression is not supported"; }
unsigned char* jbg_dec_getimage(void) { return 0; }
unsigned long jbg_dec_getsize(void) { return 0; }
void jbg_dec_init(void) {}
void jbg_dec_free(void) {}
void jbg_enc_init(void) {}
void jbg_enc_out(void) {}
void jbg_enc_free(void) {}
