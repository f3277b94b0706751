cmake_minimum_required(VERSION 3.18)
project(bpelab_native LANGUAGES CXX)

option(BPELAB_WERROR "Treat compiler warnings as errors" OFF)
set(BPELAB_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)
find_package(Threads REQUIRED)

# No -march=native: one wheel has to run on every node of a cluster.
nanobind_add_module(_native NOMINSIZE NB_SUPPRESS_WARNINGS
  bindings.cpp counter.cpp encoder.cpp learner.cpp segmenter.cpp)
target_sources(_native PRIVATE characters.cpp pattern_bindings.cpp)
target_sources(_native PRIVATE id_bindings.cpp id_encoder.cpp id_model.cpp id_words.cpp)
target_sources(_native PRIVATE recounter.cpp)
target_sources(_native PRIVATE document_bindings.cpp document_counter.cpp)
target_link_libraries(_native PRIVATE Threads::Threads)
target_compile_options(_native PRIVATE -Wall -Wextra -Wshadow -Wconversion)

if(BPELAB_WERROR)
  target_compile_options(_native PRIVATE -Werror)
endif()
if(BPELAB_SANITIZE)
  target_compile_definitions(_native PRIVATE BPELAB_CHECKED)
  target_compile_options(_native PRIVATE
    -fsanitize=${BPELAB_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer -g -O1)
  target_link_options(_native PRIVATE -fsanitize=${BPELAB_SANITIZE})
endif()

install(TARGETS _native LIBRARY DESTINATION bpelab/kernels)
