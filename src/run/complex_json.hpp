// In JSON, a complex number is the list of its two parts.
#pragma once

#include <complex>
#include <nlohmann/json.hpp>

#include "run/json.hpp"

template <>
struct nlohmann::adl_serializer<std::complex<double>> {
  static void to_json(tacit::Json& json, std::complex<double> value) {
    json = tacit::Json::array({value.real(), value.imag()});
  }
  static void from_json(const tacit::Json& json, std::complex<double>& value) {
    value = {json.at(0).get<double>(), json.at(1).get<double>()};
  }
};
