/* An empty library. Linking with it only gives the stand-in its dependency on $ORIGIN/driver.so. */
typedef int KcNothing;
