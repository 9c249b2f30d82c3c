#include "server/http/options.h"

#define FIELD(name) offsetof(struct listen_options, name)

const struct flag listen_flags[] = {
    {"token-file", "FILE", NULL, flag_parse_text, FIELD(token_path),
     "require the token in FILE, as Bearer or as the Basic password"},
    {"no-auth", NULL, NULL, flag_parse_bool, FIELD(waives_token),
     "listen beyond loopback without a token"},
    {"allow-host", "NAME", NULL, flag_parse_list, FIELD(allowed_hosts),
     "also answer under the host name NAME; repeatable"},
    {"tls-cert", "FILE", NULL, flag_parse_text, FIELD(certificate_path),
     "serve HTTPS with the PEM certificate chain in FILE"},
    {"tls-key", "FILE", NULL, flag_parse_text, FIELD(key_path), "the PEM key of --tls-cert"},
    {"path-prefix", "PATH", NULL, flag_parse_text, FIELD(path_prefix),
     "serve under PATH, for a reverse proxy that passes it on"},
    {0},
};
