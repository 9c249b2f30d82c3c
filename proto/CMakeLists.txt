add_room(proto PkgConfig::PROTOBUF_C)

# Each NAME.proto becomes "proto/NAME.pb-c.h" and its code.
file(GLOB definitions CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} *.proto)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/generated)
foreach(definition ${definitions})
  string(REGEX REPLACE "\\.proto$" "" stem ${PROJECT_BINARY_DIR}/generated/${definition})
  add_custom_command(
    OUTPUT ${stem}.pb-c.c ${stem}.pb-c.h
    COMMAND ${PROTOC_C} --c_out=${PROJECT_BINARY_DIR}/generated ${definition}
    DEPENDS ${PROJECT_SOURCE_DIR}/${definition}
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
    VERBATIM)
  target_sources(proto PRIVATE ${stem}.pb-c.c)
endforeach()
