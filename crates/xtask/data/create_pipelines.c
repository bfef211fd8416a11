// Creates shader modules and their pipelines under the validation layer, for `vulkan-check`.
//
// Usage: create_pipelines ENABLED JOB...
// ENABLED is `all`, or an API version and then extensions and features, with commas between them:
//   1.2,VK_KHR_ray_query,VkPhysicalDeviceFeatures.shaderInt64
// A job is a text file with these lines. Its module is the file JOB.spv.
//   binding SET BINDING TYPE COUNT    a descriptor of the next pipeline
//   pipeline STAGE PUSH_BYTES NAME    an entry point, and its VkShaderStageFlagBits
// Prints `JOB<tab>RULE<tab>MESSAGE` for each error. The caller writes feature_list.h.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#include <vulkan/vulkan.h>

#define TYPE(name) .sType = VK_STRUCTURE_TYPE_##name
enum { MAX_EXTENSIONS = 1024, MAX_BINDINGS = 4096, MAX_SETS = 64, MAX_WORDS = 4 << 20 };
enum { PATIENCE_SECONDS = 20 };

// The layer checks a pipeline before the driver sees it. With this flag the driver then
// returns without compiling, which would take a hundred times as long.
static const VkPipelineCreateFlags NO_COMPILING =
    VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT;

static const char *job = "";
static VkDevice device;
static struct { uint32_t set; VkDescriptorSetLayoutBinding layout; } bindings[MAX_BINDINGS];
static uint32_t binding_count;

static VkBool32 report(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                       VkDebugUtilsMessageTypeFlagsEXT types,
                       const VkDebugUtilsMessengerCallbackDataEXT *data, void *user) {
  printf("%s\t%s\t", job, data->pMessageIdName);
  for (const char *at = data->pMessage; *at; at++) putchar(strchr("\t\r\n", *at) ? ' ' : *at);
  putchar('\n');
  fflush(stdout);
  return VK_FALSE;
}

static void must(VkResult result, const char *what) {
  if (result == VK_SUCCESS) return;
  fprintf(stderr, "%s failed: %d\n", what, result);
  exit(1);
}

static VkPhysicalDevice open_lavapipe(uint32_t api_version) {
  const char *layer = "VK_LAYER_KHRONOS_validation";
  const char *extensions[] = {"VK_EXT_debug_utils", "VK_KHR_get_physical_device_properties2"};
  VkApplicationInfo application = {TYPE(APPLICATION_INFO), .apiVersion = api_version};
  VkInstanceCreateInfo info = {TYPE(INSTANCE_CREATE_INFO), .pApplicationInfo = &application,
                               .enabledLayerCount = 1, .ppEnabledLayerNames = &layer,
                               .enabledExtensionCount = 2, .ppEnabledExtensionNames = extensions};
  VkInstance instance;
  must(vkCreateInstance(&info, NULL, &instance), "vkCreateInstance");

  VkDebugUtilsMessengerCreateInfoEXT listener = {
      TYPE(DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT), .pfnUserCallback = report,
      .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
      .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT};
  PFN_vkCreateDebugUtilsMessengerEXT listen =
      (void *)vkGetInstanceProcAddr(instance, "vkCreateDebugUtilsMessengerEXT");
  VkDebugUtilsMessengerEXT messenger;
  must(listen(instance, &listener, NULL, &messenger), "vkCreateDebugUtilsMessengerEXT");

  uint32_t count = 1;
  VkPhysicalDevice physical;
  must(vkEnumeratePhysicalDevices(instance, &count, &physical), "finding lavapipe");
  return physical;
}

static void create_device(VkPhysicalDevice physical, const void *features, uint32_t count,
                          const char *const *extensions) {
  float priority = 1;
  VkDeviceQueueCreateInfo queue = {TYPE(DEVICE_QUEUE_CREATE_INFO), .queueCount = 1,
                                   .pQueuePriorities = &priority};
  VkDeviceCreateInfo info = {TYPE(DEVICE_CREATE_INFO), .pNext = features,
                             .queueCreateInfoCount = 1, .pQueueCreateInfos = &queue,
                             .enabledExtensionCount = count, .ppEnabledExtensionNames = extensions};
  must(vkCreateDevice(physical, &info, NULL, &device), "vkCreateDevice");
}

// The struct of this type in a chain. It is added if the chain lacks it.
static void *in_chain(void *chain, VkStructureType type, size_t size) {
  VkBaseOutStructure *link = chain;
  while (link->sType != type) {
    if (!link->pNext) {
      link->pNext = calloc(1, size);
      link->pNext->sType = type;
    }
    link = link->pNext;
  }
  return link;
}

static void enable_all(void) {
  VkPhysicalDevice physical = open_lavapipe(VK_API_VERSION_1_4);
  static VkExtensionProperties extensions[MAX_EXTENSIONS];
  static const char *names[MAX_EXTENSIONS];
  uint32_t count = MAX_EXTENSIONS;
  must(vkEnumerateDeviceExtensionProperties(physical, NULL, &count, extensions), "extensions");
  for (uint32_t i = 0; i < count; i++) names[i] = extensions[i].extensionName;

  VkPhysicalDeviceFeatures2 features = {TYPE(PHYSICAL_DEVICE_FEATURES_2)};
#define REPORTED(Type, type) in_chain(&features, type, sizeof(Type));
#define FEATURE(name, Type, type, member)
#include "feature_list.h"
#undef REPORTED
#undef FEATURE
  vkGetPhysicalDeviceFeatures2(physical, &features);
  create_device(physical, &features, count, names);
}

// What a pipeline of one stage needs is not enabled, so the layer has errors about that too.
static void enable_only(char *list) {
  uint32_t minor = atoi(strtok(list, ",") + strlen("1."));
  VkPhysicalDeviceFeatures2 features = {TYPE(PHYSICAL_DEVICE_FEATURES_2)};
  static const char *names[MAX_EXTENSIONS];
  uint32_t count = 0;
  for (char *word; (word = strtok(NULL, ","));) {
    if (strncmp(word, "VK_", strlen("VK_")) == 0) names[count++] = word;
#define REPORTED(Type, type)
#define FEATURE(name, Type, type, member) \
  if (strcmp(word, name) == 0) ((Type *)in_chain(&features, type, sizeof(Type)))->member = VK_TRUE;
#include "feature_list.h"
  }
  create_device(open_lavapipe(VK_MAKE_API_VERSION(0, 1, minor, 0)), &features, count, names);
}

static VkPipelineLayout create_layout(VkShaderStageFlags stage, uint32_t push_bytes) {
  uint32_t set_count = 0;
  for (uint32_t i = 0; i < binding_count; i++) {
    bindings[i].layout.stageFlags = stage;
    if (bindings[i].set >= set_count) set_count = bindings[i].set + 1;
  }
  // This many is over the limit already.
  if (set_count > MAX_SETS) set_count = MAX_SETS;

  VkDescriptorSetLayout sets[MAX_SETS];
  for (uint32_t set = 0; set < set_count; set++) {
    static VkDescriptorSetLayoutBinding of_set[MAX_BINDINGS];
    VkDescriptorSetLayoutCreateInfo info = {TYPE(DESCRIPTOR_SET_LAYOUT_CREATE_INFO),
                                            .pBindings = of_set};
    for (uint32_t i = 0; i < binding_count; i++) {
      if (bindings[i].set == set) of_set[info.bindingCount++] = bindings[i].layout;
    }
    must(vkCreateDescriptorSetLayout(device, &info, NULL, &sets[set]), "a set's layout");
  }

  VkPushConstantRange range = {.stageFlags = stage, .size = push_bytes};
  VkPipelineLayoutCreateInfo info = {
      TYPE(PIPELINE_LAYOUT_CREATE_INFO), .setLayoutCount = set_count, .pSetLayouts = sets,
      .pushConstantRangeCount = push_bytes > 0, .pPushConstantRanges = &range};
  VkPipelineLayout layout;
  must(vkCreatePipelineLayout(device, &info, NULL, &layout), "vkCreatePipelineLayout");
  return layout;
}

static void create_compute(VkPipelineShaderStageCreateInfo stage, VkPipelineLayout layout) {
  VkComputePipelineCreateInfo info = {TYPE(COMPUTE_PIPELINE_CREATE_INFO), .flags = NO_COMPILING,
                                      .stage = stage, .layout = layout};
  VkPipeline pipeline;
  vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline);
}

// A pipeline library needs no stage to go with this one.
static void create_graphics(VkPipelineShaderStageCreateInfo stage, VkPipelineLayout layout) {
  VkPipelineRenderingCreateInfo rendering = {TYPE(PIPELINE_RENDERING_CREATE_INFO)};
  VkGraphicsPipelineLibraryCreateInfoEXT library = {
      TYPE(GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT), .pNext = &rendering,
      .flags = stage.stage == VK_SHADER_STAGE_FRAGMENT_BIT
                   ? VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT
                   : VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT};
  VkDynamicState states[] = {VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR};
  VkPipelineDynamicStateCreateInfo dynamic = {TYPE(PIPELINE_DYNAMIC_STATE_CREATE_INFO),
                                              .dynamicStateCount = 2, .pDynamicStates = states};
  VkPipelineViewportStateCreateInfo viewport = {TYPE(PIPELINE_VIEWPORT_STATE_CREATE_INFO),
                                                .viewportCount = 1, .scissorCount = 1};
  VkPipelineTessellationStateCreateInfo tessellation = {
      TYPE(PIPELINE_TESSELLATION_STATE_CREATE_INFO), .patchControlPoints = 3};
  VkPipelineRasterizationStateCreateInfo rasterization = {
      TYPE(PIPELINE_RASTERIZATION_STATE_CREATE_INFO), .lineWidth = 1};
  VkPipelineMultisampleStateCreateInfo multisample = {
      TYPE(PIPELINE_MULTISAMPLE_STATE_CREATE_INFO), .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
  VkPipelineDepthStencilStateCreateInfo depth = {TYPE(PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO)};
  VkGraphicsPipelineCreateInfo info = {
      TYPE(GRAPHICS_PIPELINE_CREATE_INFO), .pNext = &library,
      .flags = NO_COMPILING | VK_PIPELINE_CREATE_LIBRARY_BIT_KHR, .stageCount = 1,
      .pStages = &stage, .pTessellationState = &tessellation, .pViewportState = &viewport,
      .pRasterizationState = &rasterization, .pMultisampleState = &multisample,
      .pDepthStencilState = &depth, .pDynamicState = &dynamic, .layout = layout};
  VkPipeline pipeline;
  vkCreateGraphicsPipelines(device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline);
}

static void create_ray_tracing(VkPipelineShaderStageCreateInfo stage, VkPipelineLayout layout) {
  PFN_vkCreateRayTracingPipelinesKHR create =
      (void *)vkGetDeviceProcAddr(device, "vkCreateRayTracingPipelinesKHR");
  // Without the extension, the module's capability has been refused already.
  if (!create) return;

  VkRayTracingPipelineInterfaceCreateInfoKHR interface = {
      TYPE(RAY_TRACING_PIPELINE_INTERFACE_CREATE_INFO_KHR), .maxPipelineRayPayloadSize = 4096,
      .maxPipelineRayHitAttributeSize = 32};
  VkRayTracingPipelineCreateInfoKHR info = {
      TYPE(RAY_TRACING_PIPELINE_CREATE_INFO_KHR),
      .flags = NO_COMPILING | VK_PIPELINE_CREATE_LIBRARY_BIT_KHR, .stageCount = 1,
      .pStages = &stage, .maxPipelineRayRecursionDepth = 1, .pLibraryInterface = &interface,
      .layout = layout};
  VkPipeline pipeline;
  create(device, VK_NULL_HANDLE, VK_NULL_HANDLE, 1, &info, NULL, &pipeline);
}

static void create_pipeline(VkPipelineShaderStageCreateInfo stage, uint32_t push_bytes) {
  const VkShaderStageFlags graphics =
      VK_SHADER_STAGE_ALL_GRAPHICS | VK_SHADER_STAGE_TASK_BIT_EXT | VK_SHADER_STAGE_MESH_BIT_EXT;
  VkPipelineLayout layout = create_layout(stage.stage, push_bytes);
  if (stage.stage == VK_SHADER_STAGE_COMPUTE_BIT) {
    create_compute(stage, layout);
  } else if (stage.stage & graphics) {
    create_graphics(stage, layout);
  } else {
    create_ray_tracing(stage, layout);
  }
}

static FILE *open_file(const char *path) {
  FILE *file = fopen(path, "rb");
  must(file ? VK_SUCCESS : VK_ERROR_UNKNOWN, path);
  return file;
}

static void run_job(void) {
  static uint32_t code[MAX_WORDS];
  static char line[4096], name[4096];
  snprintf(line, sizeof line, "%s.spv", job);
  VkShaderModuleCreateInfo info = {TYPE(SHADER_MODULE_CREATE_INFO), .pCode = code};
  info.codeSize = fread(code, 1, sizeof code, open_file(line));
  VkPipelineShaderStageCreateInfo stage = {TYPE(PIPELINE_SHADER_STAGE_CREATE_INFO), .pName = name};
  must(vkCreateShaderModule(device, &info, NULL, &stage.module), "vkCreateShaderModule");

  FILE *lines = open_file(job);
  while (fgets(line, sizeof line, lines) && binding_count < MAX_BINDINGS) {
    VkDescriptorSetLayoutBinding *next = &bindings[binding_count].layout;
    uint32_t push_bytes;
    if (sscanf(line, "binding %u %u %u %u", &bindings[binding_count].set, &next->binding,
               &next->descriptorType, &next->descriptorCount) == 4) {
      binding_count++;
    } else if (sscanf(line, "pipeline %u %u %[^\n]", &stage.stage, &push_bytes, name) == 3) {
      create_pipeline(stage, push_bytes);
      binding_count = 0;
    }
  }
}

int main(int argc, char **argv) {
  // An error in creating the device goes to the first job, so that a wrong set does not pass.
  if (strcmp(argv[1], "all") == 0) {
    enable_all();
  } else {
    job = argv[2];
    enable_only(argv[1]);
  }

  // An invalid module can crash the layer or the driver, so each job has a process of its own.
  for (int i = 2; i < argc; i++) {
    job = argv[i];
    if (fork() == 0) {
      alarm(PATIENCE_SECONDS);
      run_job();
      _exit(0);
    }
    int status;
    wait(&status);
    if (status != 0) printf("%s\tcrashed\twait status %d\n", job, status);
    fflush(stdout);
  }
}
