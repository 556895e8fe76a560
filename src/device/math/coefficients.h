/* Made by coefficients.py. Polynomials start at their constant term; X_LOW is what rounding took from X. */
#ifndef NAM_DEVICE_MATH_COEFFICIENTS_H
#define NAM_DEVICE_MATH_COEFFICIENTS_H

#if REAL_BITS == 32

#define LN2 (0x1.62e43p-1f)
#define LN2_LOW (-0x1.05c61p-29f)
#define LOG2_E (0x1.715476p+0f)
#define LOG2_E_LOW (0x1.4ae0cp-26f)
#define LOG2_10 (0x1.a934fp+1f)
#define LOG10_2 (0x1.344136p-2f)
#define LOG10_2_LOW (-0x1.ec10cp-27f)
#define LOG10_E (0x1.bcb7b2p-2f)
#define LOG10_E_LOW (-0x1.5b235ep-27f)
#define HALF_PI (0x1.921fb6p+0f)
#define HALF_PI_LOW (-0x1.777a5cp-25f)
#define HALF_PI_LOWEST (-0x1.ee59dap-50f)
#define TWO_THIRDS (0x1.555556p-1f)
#define TWO_THIRDS_LOW (-0x1.555556p-26f)
#define LN_ROOT_TWO_PI (0x1.d67f1cp-1f)
#define LN_ROOT_TWO_PI_LOW (0x1.0c97d6p-26f)
#define HALF_PI_BITS 0xc90fdaa2u
#define TWO_OVER_PI_WORDS \
    0x0u, 0xa2f9836eu, 0x4e441529u, 0xfc2757d1u, 0xf534ddc0u, 0xdb629599u, 0x3c439041u, 0xfe5163abu
#define EXP_TERMS 0x1.fffff8p-2f, 0x1.55548cp-3f, 0x1.555b8ep-5f, 0x1.123d3ap-7f, 0x1.685eecp-10f
#define EXP2_TERMS 0x1.62e43p-1f, 0x1.ebfbd8p-3f, 0x1.c6af76p-5f, 0x1.3b30aap-7f, 0x1.5f0bdap-10f, 0x1.3f994ap-13f
#define EXP10_TERMS 0x1.26bb1cp+1f, 0x1.535248p+1f, 0x1.046f9ap+1f, 0x1.2bdbe4p+0f, 0x1.156be8p-1f, 0x1.a48ae2p-3f
#define LOG_TERMS                                                                                                      \
    -0x1.fffff8p-2f, 0x1.555558p-2f, -0x1.000432p-2f, 0x1.99a016p-3f, -0x1.5422bp-3f, 0x1.22b8bep-3f, -0x1.0fa384p-3f, \
        0x1.06b52p-3f, -0x1.325abp-4f
#define ATANH_TERMS 0x1.999a02p-2f, 0x1.2451d4p-2f, 0x1.dfbd18p-3f
#define SIN_TERMS -0x1.555544p-3f, 0x1.1106cap-7f, -0x1.991e08p-13f
#define COS_TERMS -0x1p-1f, 0x1.555548p-5f, -0x1.6c0b16p-10f, 0x1.99a138p-16f
#define TAN_TERMS \
    0x1.555562p-2f, 0x1.110d1cp-3f, 0x1.baf086p-5f, 0x1.5bd3eap-6f, 0x1.67aa9ep-7f, -0x1.8987ecp-14f, 0x1.24e6bcp-8f
#define ATAN_TERMS                                                                                                    \
    -0x1.55553ap-2f, 0x1.9991p-3f, -0x1.24177ap-3f, 0x1.c0317ep-4f, -0x1.5709bap-4f, 0x1.d6de14p-5f, -0x1.f722e6p-6f, \
        0x1.5d871ap-7f, -0x1.c7dc84p-10f
#define ERF_NEAR_TERMS \
    0x1.06eba8p-3f, -0x1.81273ep-2f, 0x1.ce2cfp-4f, -0x1.b7f858p-6f, 0x1.53ff92p-8f, -0x1.a3c95cp-11f, 0x1.48edeep-14f
#define ERF_FAR_TERMS \
    -0x1.558eaep+1f, -0x1.e752d4p+1f, -0x1.376c86p+0f, -0x1.e5489cp-5f, 0x1.ac6fc4p-7f, -0x1.b8021ep-10f
#define ERFC_TERMS                                                                                                     \
    0x1.2f21dep-4f, -0x1.c44c48p+0f, 0x1.2e3268p+1f, -0x1.3dead6p+1f, 0x1.e996ep+0f, -0x1.b7bb96p-1f, -0x1.40df6cp-4f, \
        0x1.93b484p-2f, -0x1.ff12e6p-4f, -0x1.57b9bcp-3f
#define STIRLING_TERMS 0x1.555546p-4f, -0x1.6a1b3cp-9f

#else

#define LN2 (0x1.62e42fefa39efp-1)
#define LN2_LOW (0x1.abc9e3b39803fp-56)
#define LOG2_E (0x1.71547652b82fep+0)
#define LOG2_E_LOW (0x1.777d0ffda0d24p-56)
#define LOG2_10 (0x1.a934f0979a371p+1)
#define LOG10_2 (0x1.34413509f79ffp-2)
#define LOG10_2_LOW (-0x1.9dc1da994fd21p-59)
#define LOG10_E (0x1.bcb7b1526e50ep-2)
#define LOG10_E_LOW (0x1.95355baaafad3p-57)
#define HALF_PI (0x1.921fb54442d18p+0)
#define HALF_PI_LOW (0x1.1a62633145c07p-54)
#define HALF_PI_LOWEST (-0x1.f1976b7ed8fbcp-110)
#define TWO_THIRDS (0x1.5555555555555p-1)
#define TWO_THIRDS_LOW (0x1.5555555555555p-55)
#define LN_ROOT_TWO_PI (0x1.d67f1c864beb5p-1)
#define LN_ROOT_TWO_PI_LOW (-0x1.65b5a1b7ff5dfp-55)
#define HALF_PI_BITS 0xc90fdaa22168c234u
#define TWO_OVER_PI_WORDS                                                                                          \
    0x0u, 0xa2f9836e4e441529u, 0xfc2757d1f534ddc0u, 0xdb6295993c439041u, 0xfe5163abdebbc561u, 0xb7246e3a424dd2e0u, \
        0x6492eea09d1921cu, 0xfe1deb1cb129a73eu, 0xe88235f52ebb4484u, 0xe99c7026b45f7e41u, 0x3991d639835339f4u,    \
        0x9c845f8bbdf9283bu, 0x1ff897ffde05980fu, 0xef2f118b5a0a6d1fu, 0x6d367ecf27cb09b7u, 0x4f463f669e5fea2du,   \
        0x7527bac7ebe5f17bu, 0x3d0739f78a5292eau, 0x6bfb5fb11f8d5d08u, 0x56033046fc7b6babu
#define EXP_TERMS                                                                                                  \
    0x1.000000000000cp-1, 0x1.5555555555514p-3, 0x1.555555554fe0fp-5, 0x1.111111112156ep-7, 0x1.6c16c1860884dp-10, \
        0x1.a01a014c90b83p-13, 0x1.a01995a9abe28p-16, 0x1.71ded963e5cccp-19, 0x1.28b1133cf8ecbp-22,                \
        0x1.adf75510cf10bp-26
#define EXP2_TERMS                                                                                                 \
    0x1.62e42fefa39efp-1, 0x1.ebfbdff82c5a5p-3, 0x1.c6b08d704a11dp-5, 0x1.3b2ab6fb9ff57p-7, 0x1.5d87fe78a23cep-10, \
        0x1.4309130f3288ap-13, 0x1.ffcbfc538f8fdp-17, 0x1.62bfc6b8db8ep-20, 0x1.b5254b14510fbp-24,                 \
        0x1.e61ce20d16d4dp-28, 0x1.e9368fa354e48p-32
#define EXP10_TERMS                                                                                                  \
    0x1.26bb1bbb55516p+1, 0x1.53524c73cea78p+1, 0x1.0470591de2b47p+1, 0x1.2bd7609fd4d46p+0, 0x1.1429ffd21fde3p-1,    \
        0x1.a7ed70a26e168p-3, 0x1.16e4deeac5227p-4, 0x1.41165d74f44cp-6, 0x1.4899e16dea696p-8, 0x1.2f75819b707fp-10, \
        0x1.f76980e61346dp-13
#define LOG_TERMS                                                                                                     \
    -0x1.0000000000004p-1, 0x1.555555555551p-2, -0x1.fffffffffda9p-3, 0x1.99999999a3844p-3, -0x1.55555556fd30fp-3,    \
        0x1.249249215cc14p-3, -0x1.fffffeeb71db3p-4, 0x1.c71c723e33787p-4, -0x1.9999ca99296e5p-4,                     \
        0x1.745d38c9847bap-4, -0x1.55504c5d2b7ddp-4, 0x1.3b0ba57759cp-4, -0x1.24df13b190715p-4, 0x1.11cf9e827ba59p-4, \
        -0x1.fb2f45c71fd4p-5, 0x1.d003028e24a6bp-5, -0x1.d2ea6f00a9a2bp-5, 0x1.0b5ff89ef2442p-4,                      \
        -0x1.e714d5c6368fdp-5, 0x1.a46bf1d405bf1p-6
#define ATANH_TERMS                                                                                               \
    0x1.9999999999b46p-2, 0x1.2492492455a66p-2, 0x1.c71c723013e35p-3, 0x1.745ce910ca9cbp-3, 0x1.3b1f0ea55ec38p-3, \
        0x1.0f7d00c562fb4p-3, 0x1.0e5bdf22d7e8p-3
#define SIN_TERMS                                                                               \
    -0x1.5555555555546p-3, 0x1.111111110f454p-7, -0x1.a01a019b9163bp-13, 0x1.71de350ad8822p-19, \
        -0x1.ae5e121d70cfcp-26, 0x1.5d7ad448eb8c3p-33
#define COS_TERMS                                                                                         \
    -0x1p-1, 0x1.5555555555549p-5, -0x1.6c16c16c14bf2p-10, 0x1.a01a019c2ab16p-16, -0x1.27e4f7aa54633p-22, \
        0x1.1ee9abf8191b5p-29, -0x1.8f8df1ac649f4p-37
#define TAN_TERMS                                                                                                 \
    0x1.55555555554cfp-2, 0x1.111111111a6cfp-3, 0x1.ba1ba1b2c6ce8p-5, 0x1.664f49f62d8f3p-6, 0x1.226e09df1b84ap-7, \
        0x1.d6da63c772b65p-9, 0x1.7d4d021589366p-10, 0x1.3872c8cd57ec7p-11, 0x1.ccebd8f47906p-13,                 \
        0x1.297edda9d0a92p-13, -0x1.1c39f464db23ap-15, 0x1.9404c350de816p-14, -0x1.9780d65f8b6a4p-15,             \
        0x1.6ced1da1e2622p-16
#define ATAN_TERMS                                                                                                   \
    -0x1.555555555551dp-2, 0x1.9999999994b2ap-3, -0x1.249249235b8ddp-3, 0x1.c71c7177f1d86p-4, -0x1.745d112838a0ep-4, \
        0x1.3b1360a94707cp-4, -0x1.110e21d2aa6f8p-4, 0x1.e1b97f3da4f64p-5, -0x1.ae55096997cb9p-5,                    \
        0x1.82bb6365a8f4dp-5, -0x1.5952abd1e9b9ep-5, 0x1.2b8aa9f506f5cp-5, -0x1.e7f86ec5a95ebp-6,                    \
        0x1.65cb8622058a2p-6, -0x1.c2ff51fdfd16cp-7, 0x1.d14dfd9d85a16p-8, -0x1.73a83b984ef2fp-9,                    \
        0x1.aac07ebff3d86p-11, -0x1.37417a0ff51ecp-13, 0x1.af3c2a9a965ccp-17
#define ERF_NEAR_TERMS                                                                                              \
    0x1.06eba8214db68p-3, -0x1.812746b0379b1p-2, 0x1.ce2f21a04082ep-4, -0x1.b82ce311eba5fp-6, 0x1.565bccf79918cp-8, \
        -0x1.c02db00a4932ep-11, 0x1.f9a2b66c1a28p-14, -0x1.f4ca130bd4b37p-17, 0x1.b97dc7cd14904p-20,                \
        -0x1.5bfb9f8386962p-23, 0x1.d6d1129df1c7dp-27, -0x1.aadfed8c5cab7p-31
#define ERF_FAR_TERMS                                                                                                 \
    -0x1.558eada6637f3p+1, -0x1.e75328fe78c29p+1, -0x1.37627e9b5da6cp+0, -0x1.eb31368597003p-5, 0x1.da576401ec26ep-7, \
        -0x1.7603d87256063p-9, 0x1.6701870cf1a48p-12, 0x1.3e411f0826b0bp-15, -0x1.4930375b49bd8p-15,                  \
        0x1.d44b4ff10dc13p-17, -0x1.9d4609ce21e5ap-19, 0x1.3fe97e1cdb869p-22, 0x1.61e1cd52b1117p-24,                  \
        -0x1.9995fffe099b7p-25, 0x1.a1d4f297bf495p-27, -0x1.02762e79d7f75p-29, 0x1.7579d34886963p-33,                 \
        -0x1.e66bac69fc5b5p-38
#define ERFC_TERMS                                                                                                     \
    0x1.2f21ddd9f5e1ap-4, -0x1.c44c471baa376p+0, 0x1.2e326945de2a5p+1, -0x1.3deb21415dcc3p+1, 0x1.e995f11b19141p+0,    \
        -0x1.b78993d6b0392p-1, -0x1.3dd3e71c0e3d8p-4, 0x1.8dae3a25a5527p-2, -0x1.1f78e02e49d91p-3,                     \
        -0x1.2238fd479f3f8p-3, 0x1.c324f8a2214ffp-4, 0x1.fdff31b6b6298p-5, -0x1.25167a0b3af45p-4,                      \
        -0x1.3eb5efbe38ae3p-5, 0x1.72bd37ece39p-5, 0x1.0bfc0656bc81ap-5, -0x1.b038c0bb39c29p-6, -0x1.f1cce6c780231p-6, \
        0x1.5b32489b723cap-7, 0x1.9b7f1e8b9bdc9p-6, 0x1.24ce74244690ep-9, -0x1.a50aa985126ddp-7, -0x1.973eb66677a89p-8
#define STIRLING_TERMS                                                                                                 \
    0x1.5555555555544p-4, -0x1.6c16c16b25907p-9, 0x1.a019fa0fae01ep-11, -0x1.380cf3da887b3p-11, 0x1.b6883e8f6574bp-11, \
        -0x1.ac0c4c929c19cp-10

#endif
#endif
