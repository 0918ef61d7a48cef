// A long-lived evaluator in C++17. It computes the section `completion` of final_metrics_v1.
//
//   c++ -std=c++17 -O2 evaluator.cpp -o evaluator
//   pytest --arthoi-protocol final_metrics_v1 --arthoi-evaluator-cmd ./evaluator --arthoi-sections completion
//
// `main` shows the form. To need no library, the rest reads only what the suite writes: .npz files
// without compression, and JSON without escapes. Use a library for each in your own code.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <fstream>
#include <iostream>
#include <map>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

struct Array {
  std::size_t rows = 1, width = 1;  // `width` is the number of values in a row.
  std::vector<double> numbers;
  std::vector<std::u32string> texts;
};
using Rollout = std::map<std::string, Array>;

std::string read_file(const std::string& path) {
  std::ostringstream content;
  content << std::ifstream(path, std::ios::binary).rdbuf();
  return content.str();
}

// Returns the text between `before` and the next of the characters `ends`.
std::string after(const std::string& text, const std::string& before, const char* ends) {
  std::size_t start = text.find(before);
  if (start == std::string::npos) throw std::runtime_error("a key is missing");
  start += before.size();
  return text.substr(start, text.find_first_of(ends, start) - start);
}

template <typename T>
T value_at(const std::string& bytes, std::size_t place) {
  T value;
  std::memcpy(&value, bytes.data() + place, sizeof value);
  return value;
}

// Reads the .npy file that starts at `place`, and moves `place` past it.
Array read_array(const std::string& bytes, std::size_t& place) {
  const std::string header = bytes.substr(place + 10, value_at<uint16_t>(bytes, place + 8));
  place += 10 + header.size();
  Array array;
  std::vector<std::size_t> shape;
  std::istringstream sizes(after(header, "'shape': (", ")"));
  for (std::size_t size; sizes >> size; sizes.ignore()) shape.push_back(size);
  for (std::size_t axis = 0; axis < shape.size(); ++axis) (axis ? array.width : array.rows) *= shape[axis];
  const std::string type = after(header, "'descr': '", "'").substr(1);
  const std::size_t length = std::stoul(type.substr(1)), size = type[0] == 'U' ? 4 * length : length;
  for (std::size_t i = 0; i < array.rows * array.width; ++i, place += size) {
    if (type == "f8") array.numbers.push_back(value_at<double>(bytes, place));
    if (type == "f4") array.numbers.push_back(value_at<float>(bytes, place));
    if (type == "i8") array.numbers.push_back(value_at<int64_t>(bytes, place));
    if (type[0] != 'U') continue;
    std::u32string text(length, 0);
    std::memcpy(text.data(), bytes.data() + place, size);
    array.texts.push_back(text.c_str());
  }
  return array;
}

Rollout read_rollout(const std::string& path) {
  const std::string bytes = read_file(path);
  Rollout rollout;
  for (std::size_t place = 0; bytes.compare(place, 4, "PK\3\4") == 0;) {
    const std::string name = bytes.substr(place + 30, value_at<uint16_t>(bytes, place + 26));
    place += 30 + name.size() + value_at<uint16_t>(bytes, place + 28);
    rollout[name.substr(0, name.size() - 4)] = read_array(bytes, place);
  }
  return rollout;
}

double fall_drop_m(const std::string& protocol) {
  for (const char* wrapper : {"\"evaluation\":", "\"final_metrics\":"})
    if (protocol.find(wrapper) != std::string::npos) throw std::runtime_error("an old wrapper");
  const double limit = std::stod(after(protocol, "\"fall_drop_m\": ", ",\n"));
  if (!std::isfinite(limit) || limit < 0) throw std::runtime_error("fall_drop_m is out of range");
  return limit;
}

// Whether a frame holds a NaN, an infinity or a zero quaternion. A distance may be +inf.
bool is_broken(const Rollout& rollout, std::size_t frame) {
  for (const std::string name :
       {"object_joint_pos", "object_actuation", "object_root_pos", "object_root_quat", "link_pos",
        "link_quat", "body_pos", "body_quat", "dof_pos", "dof_vel", "dof_torque", "action",
        "contact_force", "contact_distance", "part_force", "environment_force"}) {
    if (!rollout.count(name)) continue;
    const Array& array = rollout.at(name);
    const double* row = array.numbers.data() + frame * array.width;
    const bool quaternions = name.find("_quat") != std::string::npos;
    for (std::size_t i = 0; i < array.width; ++i) {
      if (!std::isfinite(row[i]) && !(name == "contact_distance" && row[i] > 0)) return true;
      if (quaternions && i % 4 == 0 && std::count(row + i, row + i + 4, 0.0) == 4) return true;
    }
  }
  return false;
}

std::string record(const Rollout& rollout, double fall_drop_m) {
  const auto text = [&](const char* name, const std::u32string& otherwise) {
    return rollout.count(name) ? rollout.at(name).texts.at(0) : otherwise;
  };
  const Array &bodies = rollout.at("body_pos"), &reference = rollout.at("ref_body_pos");
  const auto& names = rollout.at("body_names").texts;
  const auto root = std::find(names.begin(), names.end(), text("root_body", names[0])) - names.begin();
  const std::size_t height = 3 * root + (text("up_axis", U"z") == U"y" ? 1 : 2);
  const std::u32string declared = text("termination", U"completed");
  std::string termination(declared.begin(), declared.end());

  std::size_t n = rollout.count("valid_frames") ? rollout.at("valid_frames").numbers.at(0) : bodies.rows;
  for (std::size_t frame = 0; frame < n; ++frame) {
    const std::size_t place = frame * bodies.width + height;
    const bool broken = is_broken(rollout, frame);
    if (broken || reference.numbers[place] - bodies.numbers[place] > fall_drop_m + 1e-9) {
      termination = broken ? "nan" : "fall";
      n = frame;
    }
  }
  if (termination == "completed" && n < reference.rows) termination = "early_termination";

  std::ostringstream json;
  json.precision(12);
  json << std::boolalpha << R"({"metrics": {"completion": {"scheduled_frames": )" << reference.rows
       << R"(, "valid_frames": )" << n << R"(, "coverage": )" << double(n) / reference.rows
       << R"(, "termination": ")" << termination << R"(", "completed": )"
       << (termination == "completed") << "}}}";
  return json.str();
}

int main() {
  // Each line is {"rollout": "PATH", "protocol": "PATH"}. std::endl flushes the answer.
  for (std::string line; std::getline(std::cin, line);) {
    try {
      const double limit = fall_drop_m(read_file(after(line, "\"protocol\": \"", "\"")));
      std::cout << record(read_rollout(after(line, "\"rollout\": \"", "\"")), limit) << std::endl;
    } catch (const std::exception& error) {
      std::cout << R"({"error": ")" << error.what() << "\"}" << std::endl;
    }
  }
}
