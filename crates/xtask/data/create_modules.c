// Creates a shader module from each file named, with all that the device offers enabled, under the validation layer.
// Prints `FILE<tab>MESSAGE ID<tab>MESSAGE` for each error. chained_features.h is written by `cargo xtask vulkan-check`.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vulkan.h>

static const char *current = "";

static VkBool32 report(VkDebugUtilsMessageSeverityFlagBitsEXT severity, VkDebugUtilsMessageTypeFlagsEXT types,
                       const VkDebugUtilsMessengerCallbackDataEXT *data, void *user) {
  printf("%s\t%s\t%.*s\n", current, data->pMessageIdName, (int)strcspn(data->pMessage, "\n"), data->pMessage);
  return VK_FALSE;
}

static void must(VkResult result, const char *what) {
  if (result == VK_SUCCESS) return;
  fprintf(stderr, "%s failed: %d\n", what, result);
  exit(1);
}

int main(int argc, char **argv) {
  const char *layer = "VK_LAYER_KHRONOS_validation", *debug = VK_EXT_DEBUG_UTILS_EXTENSION_NAME;
  VkApplicationInfo application = {VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_4};
  VkInstanceCreateInfo instance_info = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, 0, 0, &application, 1, &layer, 1, &debug};
  VkInstance instance;
  must(vkCreateInstance(&instance_info, 0, &instance), "vkCreateInstance");
  VkDebugUtilsMessengerCreateInfoEXT listener = {VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT, 0, 0,
    VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT, VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT, report};
  VkDebugUtilsMessengerEXT messenger;
  PFN_vkVoidFunction listen = vkGetInstanceProcAddr(instance, "vkCreateDebugUtilsMessengerEXT");
  must(((PFN_vkCreateDebugUtilsMessengerEXT)listen)(instance, &listener, 0, &messenger), "listening");

  uint32_t count = 1;
  VkPhysicalDevice physical;
  must(vkEnumeratePhysicalDevices(instance, &count, &physical), "finding lavapipe");
  static VkExtensionProperties extensions[1024];
  static const char *names[1024];
  count = 1024;
  must(vkEnumerateDeviceExtensionProperties(physical, 0, &count, extensions), "listing extensions");
  for (uint32_t i = 0; i < count; i++) names[i] = extensions[i].extensionName;
  VkPhysicalDeviceFeatures2 features = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};
#define CHAIN(Type, TYPE) static Type chained_##Type = {TYPE}; chained_##Type.pNext = features.pNext; features.pNext = &chained_##Type;
#include "chained_features.h"
  vkGetPhysicalDeviceFeatures2(physical, &features);
  float priority = 1;
  VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, 0, 0, 0, 1, &priority};
  VkDeviceCreateInfo device_info = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, &features, 0, 1, &queue, 0, 0, count, names};
  VkDevice device;
  must(vkCreateDevice(physical, &device_info, 0, &device), "vkCreateDevice");

  static uint32_t code[4 << 20];
  for (int i = 1; i < argc; i++) {
    FILE *file = fopen(current = argv[i], "rb");
    must(file ? VK_SUCCESS : VK_ERROR_UNKNOWN, current);
    VkShaderModuleCreateInfo info = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, 0, 0, fread(code, 1, sizeof code, file), code};
    fclose(file);
    VkShaderModule module;
    if (vkCreateShaderModule(device, &info, 0, &module) == VK_SUCCESS) vkDestroyShaderModule(device, module, 0);
  }
}
