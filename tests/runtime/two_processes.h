#pragma once
// clang-format off

#include "scenario.h"

// Two processes, each with its device and a pipe to the other.
struct Peer {
  int id, in, out;

  template <class T> void send(const T& value) const { std::ignore = write(out, &value, sizeof value); }
  template <class T = char> T receive() const { T value{}; std::ignore = read(in, &value, sizeof value); return value; }
};
struct Key { char text[65]; };

inline void onTwoProcesses(void (*body)(Peer)) {
  int down[2], up[2], status = 0;
  std::ignore = pipe(down) + pipe(up);
  const int id = fork() == 0 ? 1 : 0;
  aclrtSetDevice(id);
  body({id, id ? down[0] : up[0], id ? up[1] : down[1]});
  aclFinalize();
  if (id == 1) _exit(0);
  wait(&status);
  REQUIRE(status == 0);
}

// HCCL takes no null stream.
inline aclrtStream defaultStream() { aclrtStream stream; aclrtCtxGetCurrentDefaultStream(&stream); return stream; }

// Of the first process.
inline float* sharedMemory(Peer peer, size_t count = kCount) {
  Key key;
  float* gm = blank(count + 64 * peer.id);
  if (peer.id == 0) {
    aclrtIpcMemGetExportKey(gm, count * 4, key.text, sizeof key, 0);
    peer.send(key);
    peer.receive();
  } else {
    blank();
    aclrtIpcMemImportByKey((void**)&gm, peer.receive<Key>().text, 0);
    peer.send('!');
  }
  return gm;
}
