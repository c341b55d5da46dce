# A stripped library of kernels, and a googletest program that g++ builds.
test: test.cpp libkernels.so
	g++ -I.. "-I$(ASCEND_HOME_PATH)/include" test.cpp -s -o $@ -L. -lkernels -Wl,-rpath,'$$ORIGIN' \
	    "-L$(ASCEND_HOME_PATH)/lib64" -lruntime -lascendcl -lc_sec -lgtest -lgtest_main

libkernels.so: kernels.cpp
	bisheng -I.. -O2 -fPIC -xcce --cce-aicore-arch=dav-c220-vec -c kernels.cpp -o kernels.o
	bisheng -shared -s --cce-fatobj-link kernels.o -o $@
