// HotSpot as a plug-in, through JNI. The options are the JVM's flags, and `--jdk=DIR` for another
// JDK than the one that this was built with. Roots are global references.

#include <dlfcn.h>
#include <jni.h>

#include <algorithm>
#include <array>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <sstream>
#include <string>
#include <vector>

#include "props/adapters/mutator_class.h"
#include "props/adapters/white_box_class.h"
#include "tenure/plugin.h"

namespace {

constexpr uint64_t kHeapBytes = 64 << 20;

JavaVM* vm;
thread_local JNIEnv* env;
jclass mutator;
std::array<jobject, TENURE_PLUGIN_ROOTS> roots;

void RequireNoException() {
  if (env->ExceptionCheck() == JNI_FALSE) return;
  env->ExceptionDescribe();
  std::abort();
}

template <class Result>
Result Checked(Result result) {
  RequireNoException();
  return result;
}

jmethodID Method(const char* name, const char* signature) {
  return Checked(env->GetStaticMethodID(mutator, name, signature));
}
jclass Class(const char* name) {
  return static_cast<jclass>(env->NewGlobalRef(Checked(env->FindClass(name))));
}

jobject Call(jmethodID method, auto... arguments) {
  return Checked(env->CallStaticObjectMethod(mutator, method, arguments...));
}
void Run(jmethodID method, auto... arguments) {
  env->CallStaticVoidMethod(mutator, method, arguments...);
  RequireNoException();
}

void Assign(tenure_root to, jobject object) {
  jobject held = object == nullptr ? nullptr : env->NewGlobalRef(object);
  if (roots[to] != nullptr) env->DeleteGlobalRef(roots[to]);
  roots[to] = held;
}

// A local reference would keep its object for as long as the thread lasts.
bool Receive(tenure_root to, jobject local) {
  Assign(to, local);
  env->DeleteLocalRef(local);
  return local != nullptr;
}

// To standard error, which a crash's report includes. The JVM warns of each method of its own
// WhiteBox that this one lacks.
int Print(FILE* /*stream*/, const char* format, va_list arguments) {
  std::array<char, 2048> text;
  const int length = std::vsnprintf(text.data(), text.size(), format, arguments);
  const std::string_view line = text.data();
  if (line != "\n" && !line.starts_with("Warning: 'NoSuchMethodError'"))
    std::fputs(text.data(), stderr);
  return length;
}

void* Create(const char* options, const char** error) {
  std::string jdk = TENURE_JDK;
  std::vector<std::string> flags = {"-Xmx64m",
                                    "-Xms64m",
                                    "-Xrs",
                                    "-XX:-UsePerfData",
                                    "-XX:+UnlockDiagnosticVMOptions",
                                    "-XX:+UnlockExperimentalVMOptions",
                                    "-XX:+WhiteBoxAPI",
                                    "-XX:-CreateCoredumpOnCrash",
                                    "-XX:ErrorFile=/dev/null",
                                    "-XX:+DisplayVMOutputToStderr"};
  std::istringstream words(options);
  for (std::string word; words >> word;) {
    if (word.starts_with("--jdk=")) {
      jdk = word.substr(word.find('=') + 1);
    } else {
      flags.push_back(word);
    }
  }
  void* library = dlopen((jdk + "/lib/server/libjvm.so").c_str(), RTLD_NOW | RTLD_GLOBAL);
  if (library == nullptr) {
    *error = dlerror();
    return nullptr;
  }
  std::string hook = "vfprintf";
  std::vector<JavaVMOption> all = {{hook.data(), reinterpret_cast<void*>(Print)}};
  for (std::string& flag : flags) all.push_back({flag.data(), nullptr});
  JavaVMInitArgs arguments = {JNI_VERSION_10, static_cast<jint>(all.size()), all.data(), JNI_FALSE};
  auto* const create =
      reinterpret_cast<decltype(JNI_CreateJavaVM)*>(dlsym(library, "JNI_CreateJavaVM"));
  if (create(&vm, reinterpret_cast<void**>(&env), &arguments) != JNI_OK) {
    *error = "the JVM did not start; try the flags on `java -version`";
    return nullptr;
  }
  // WhiteBox must be the boot loader's.
  const auto define = [](std::string_view code) {
    return Checked(env->DefineClass(nullptr, nullptr, reinterpret_cast<const jbyte*>(code.data()),
                                    static_cast<jsize>(code.size())));
  };
  define(tenure::embedded::kWhiteBoxClass);
  mutator = static_cast<jclass>(env->NewGlobalRef(define(tenure::embedded::kMutatorClass)));
  const auto uses = [&](const char* flag) { return std::ranges::count(flags, flag) > 0; };
  Run(Method("start", "(ZZ)V"), uses("-XX:+UseZGC"), uses("-XX:+UseShenandoahGC"));
  return vm;
}

bool Allocate(void* /*heap*/, tenure_root to, uint32_t slots, uint32_t bytes) {
  static jmethodID method = Method("allocate", "(II)Ljava/lang/Object;");
  return Receive(to, Call(method, slots, bytes));
}

bool Load(void* /*heap*/, tenure_root to, tenure_root object, uint32_t slot) {
  static jmethodID method = Method("load", "(Ljava/lang/Object;I)Ljava/lang/Object;");
  return Receive(to, Call(method, roots[object], slot));
}

void Store(void* /*heap*/, tenure_root object, uint32_t slot, tenure_root value) {
  static jmethodID method = Method("store", "(Ljava/lang/Object;ILjava/lang/Object;)V");
  Run(method, roots[object], slot, roots[value]);
}

void Copy(void* /*heap*/, tenure_root from, uint32_t from_slot, tenure_root to, uint32_t to_slot,
          uint32_t count) {
  static jmethodID method = Method("copy", "(Ljava/lang/Object;ILjava/lang/Object;II)V");
  Run(method, roots[from], from_slot, roots[to], to_slot, count);
}

void WithBytes(tenure_root object, auto use) {
  jobject bytes = Checked(env->GetObjectArrayElement(static_cast<jobjectArray>(roots[object]), 0));
  use(static_cast<jbyteArray>(bytes));
  RequireNoException();
  env->DeleteLocalRef(bytes);
}

void Read(void* /*heap*/, tenure_root object, void* bytes, uint32_t size) {
  WithBytes(object, [&](jbyteArray array) {
    env->GetByteArrayRegion(array, 0, size, static_cast<jbyte*>(bytes));
  });
}

void Write(void* /*heap*/, tenure_root object, const void* bytes, uint32_t size) {
  WithBytes(object, [&](jbyteArray array) {
    env->SetByteArrayRegion(array, 0, size, static_cast<const jbyte*>(bytes));
  });
}

uint32_t Hash(void* /*heap*/, tenure_root object) {
  static jmethodID method = Method("hash", "(Ljava/lang/Object;)I");
  return Checked(env->CallStaticIntMethod(mutator, method, roots[object]));
}

jclass ReferenceClass() {
  static jclass reference = Class("java/lang/ref/Reference");
  return reference;
}

// Until the reference handler has passed on all that a collection has found.
void Collect(void* /*heap*/, tenure_plugin_collection collection) {
  static jmethodID method = Method("collect", "(Z)V");
  static jmethodID wait =
      Checked(env->GetStaticMethodID(ReferenceClass(), "waitForReferenceProcessing", "()Z"));
  Run(method, collection == TENURE_PLUGIN_FULL);
  while (Checked(env->CallStaticBooleanMethod(ReferenceClass(), wait)) == JNI_TRUE) {
  }
}

bool NewReference(void* /*heap*/, tenure_root to, tenure_plugin_kind kind, tenure_root referent,
                  tenure_root /*value*/) {
  static jmethodID method = Method("newReference", "(ILjava/lang/Object;)Ljava/lang/Object;");
  return Receive(to, Call(method, static_cast<jint>(kind), roots[referent]));
}

bool Get(void* /*heap*/, tenure_root to, tenure_root reference, bool /*value*/) {
  static jmethodID method = Method("get", "(Ljava/lang/Object;)Ljava/lang/Object;");
  return Receive(to, Call(method, roots[reference]));
}

bool IsCleared(void* /*heap*/, tenure_root reference) {
  static jmethodID method = Method("isCleared", "(Ljava/lang/Object;)Z");
  return Checked(env->CallStaticBooleanMethod(mutator, method, roots[reference])) == JNI_TRUE;
}

// This is the kind of reference behind finalize(), which only JNI can make. With a queue of its own
// it works on any object, and no finalizer thread holds the object for a time.
void RegisterFinalizer(void* /*heap*/, tenure_root object) {
  static jclass type = Class("java/lang/ref/FinalReference");
  static jmethodID construct = Checked(
      env->GetMethodID(type, "<init>", "(Ljava/lang/Object;Ljava/lang/ref/ReferenceQueue;)V"));
  static jobject queue = env->NewGlobalRef(env->GetStaticObjectField(
      mutator, Checked(env->GetStaticFieldID(mutator, "DUE", "Ljava/lang/ref/ReferenceQueue;"))));
  static jmethodID keep = Method("keep", "(Ljava/lang/Object;)V");
  jobject reference = Checked(env->NewObject(type, construct, roots[object], queue));
  Run(keep, reference);
  env->DeleteLocalRef(reference);
}

bool TakeFinalizable(void* /*heap*/, tenure_root to) {
  static jmethodID take = Method("takeDue", "()Ljava/lang/Object;");
  static jmethodID get = Checked(
      env->GetMethodID(ReferenceClass(), "getFromInactiveFinalReference", "()Ljava/lang/Object;"));
  static jmethodID clear =
      Checked(env->GetMethodID(ReferenceClass(), "clearInactiveFinalReference", "()V"));
  jobject reference = Call(take);
  if (reference == nullptr) return false;
  Receive(to, Checked(env->CallObjectMethod(reference, get)));
  env->CallVoidMethod(reference, clear);
  RequireNoException();
  env->DeleteLocalRef(reference);
  return true;
}

void RunCycleTo(void* /*heap*/, tenure_plugin_point point) {
  static jmethodID method = Method("runCycleTo", "(I)V");
  Run(method, static_cast<jint>(point));
}

void ReleaseCycle(void* /*heap*/) {
  static jmethodID method = Method("releaseCycle", "()V");
  Run(method);
}

constexpr std::array<const char*, 4> kOptionSets = {
    "-XX:+UseG1GC",
    "-XX:+UseG1GC -XX:MaxTenuringThreshold=0 -XX:G1HeapWastePercent=0 "
    "-XX:G1MixedGCLiveThresholdPercent=100",
    "-XX:+UseG1GC -XX:MaxTenuringThreshold=1 -Xmn2m -XX:SoftRefLRUPolicyMSPerMB=0 "
    "-XX:-UseCompressedOops",
    nullptr};

}  // namespace

const tenure_plugin tenure_plugin_declaration = {
    .version = TENURE_PLUGIN_VERSION,
    .name = "hotspot",
    .heap_bytes = kHeapBytes,
    .create = Create,
    .allocate = Allocate,
    .assign = [](void*, tenure_root to, tenure_root from) { Assign(to, roots[from]); },
    .load = Load,
    .store = Store,
    .read = Read,
    .write = Write,
    .collect = Collect,
    .option_sets = kOptionSets.data(),
    .moving = true,
    .hash = Hash,
    .copy = Copy,
    .clears = {TENURE_PLUGIN_BEFORE_FINALIZERS, TENURE_PLUGIN_BEFORE_FINALIZERS,
               TENURE_PLUGIN_AFTER_FINALIZERS, TENURE_PLUGIN_ABSENT},
    .new_reference = NewReference,
    .get = Get,
    .is_cleared = IsCleared,
    .register_finalizer = RegisterFinalizer,
    .take_finalizable = TakeFinalizable,
    .run_cycle_to = RunCycleTo,
    .release_cycle = ReleaseCycle,
    .attach = [](void*) { vm->AttachCurrentThread(reinterpret_cast<void**>(&env), nullptr); },
    .detach = [](void*) { vm->DetachCurrentThread(); },
};
