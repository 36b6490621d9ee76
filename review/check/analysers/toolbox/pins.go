package toolbox

// All lists the pinned packages.
func All() []Package { return []Package{Ruff, Ty, Zizmor, TypeScript, Oxlint} }

// Ruff is pinned at 0.17.8.
var Ruff = Package{
	Name: "ruff", Version: "0.17.8", Registry: PyPI, Program: "ruff",
	Archives: map[Platform]Archive{
		LinuxAMD64: {
			Project: "ruff", File: "ruff-0.17.8-py3-none-musllinux_1_2_x86_64.whl", Bytes: 10852978,
			SHA256:  "7e7c2dfccb55165da4030be2bef959aaf5e5d80aa8b4e47c6d37089ef3fcf909",
			Content: "h1:VWarnvUEchRBiDts4hV/3MSF0xlnHENzexNvhdhaarM=",
		},
		LinuxARM64: {
			Project: "ruff", File: "ruff-0.17.8-py3-none-musllinux_1_2_aarch64.whl", Bytes: 10169002,
			SHA256:  "fa99ad7d33d49ef792889959f9916ca37cf4ad87f5b796a36ab0dbd3c31c1e40",
			Content: "h1:e5lodveDKZcHrQ+MEbOnp6zGUPXRrC87/FMtX+L1qCM=",
		},
		DarwinAMD64: {
			Project: "ruff", File: "ruff-0.17.8-py3-none-macosx_10_12_x86_64.whl", Bytes: 10275008,
			SHA256:  "2d0b10cb54b8b27767f1d1e4380be7073e35782706b8558b647f06d81769182b",
			Content: "h1:Kb5xTDNCMohk5eCirsJHec3LOMoDf7LTUDgp+8m0E/k=",
		},
		DarwinARM64: {
			Project: "ruff", File: "ruff-0.17.8-py3-none-macosx_11_0_arm64.whl", Bytes: 9587024,
			SHA256:  "c868910abb6414d441e2fd2107c26ab535f54989c9801db3779b15a4a35f92df",
			Content: "h1:EbB0QH0hpau8MsH4RtfYdyDH2RK3yB2NqfQ0BIued3g=",
		},
	},
}

// Ty is pinned at 1.5.0.
var Ty = Package{
	Name: "ty", Version: "1.5.0", Registry: PyPI, Program: "ty",
	Archives: map[Platform]Archive{
		LinuxAMD64: {
			Project: "ty", File: "ty-1.5.0-py3-none-musllinux_1_2_x86_64.whl", Bytes: 16152288,
			SHA256:  "514308f4282bc631150e398b6ee985b2db706f15d61babc44d6d6fd88f4b01c0",
			Content: "h1:MDBnywRSsYXM9n4h1JlB8Dvnu/LTW8vbQYTbJyE0emk=",
		},
		LinuxARM64: {
			Project: "ty", File: "ty-1.5.0-py3-none-musllinux_1_2_aarch64.whl", Bytes: 15133976,
			SHA256:  "863714d5126a10890132c4c82d6056e8e87c0971ec89723897bd8ff7bd42a2f7",
			Content: "h1:7SWCqY2sUB0ijUDkCx9YvAA1uQUzz1czNpCTjgtUZsE=",
		},
		DarwinAMD64: {
			Project: "ty", File: "ty-1.5.0-py3-none-macosx_10_12_x86_64.whl", Bytes: 15279284,
			SHA256:  "8108868f6654f3cd495f022d171397995d3490a22ae200e57c569c0778907402",
			Content: "h1:pYgL37/K6YbyniuZJn1Wo+9LY+JYrvwJkDPX+7z8mOE=",
		},
		DarwinARM64: {
			Project: "ty", File: "ty-1.5.0-py3-none-macosx_11_0_arm64.whl", Bytes: 14928729,
			SHA256:  "ad9f3530a051f37eae87a95abb52fb41d0ebc664c8dfed5e2b151da626423168",
			Content: "h1:WkFKnpAnDGPYZau2HfJvwOxUXrcC980atpMtRFw6jJ0=",
		},
	},
}

// Zizmor is pinned at 1.34.0.
var Zizmor = Package{
	Name: "zizmor", Version: "1.34.0", Registry: PyPI, Program: "zizmor",
	Archives: map[Platform]Archive{
		LinuxAMD64: {
			Project: "zizmor", File: "zizmor-1.34.0-py3-none-musllinux_1_2_x86_64.whl", Bytes: 10647041,
			SHA256:  "5cf1347d885a345438796554424d5a3cccf71e43047101ea613339d19debf942",
			Content: "h1:43qfytVXhvi9zlGqIY9sJ3666EEJtk4UCXsiJJL5p4o=",
		},
		LinuxARM64: {
			Project: "zizmor", File: "zizmor-1.34.0-py3-none-musllinux_1_2_aarch64.whl", Bytes: 10108822,
			SHA256:  "db3e944aa8946bcfc703096c6e6456bd8cad538279bfa586c31b314ed26c7a85",
			Content: "h1:J8CW4kFC4U86wFTIVjEmO5YoS+KuegeE1j80df7QoEo=",
		},
		DarwinAMD64: {
			Project: "zizmor", File: "zizmor-1.34.0-py3-none-macosx_10_12_x86_64.whl", Bytes: 10230430,
			SHA256:  "7c367b1a609b78ff72cc824c01cbd90042e893302babf6bd58f9dc701b49ddcd",
			Content: "h1:+be2YyAeXi1jO0AGPC/ynxzYXrUQgkjp6U+HHBMqLnU=",
		},
		DarwinARM64: {
			Project: "zizmor", File: "zizmor-1.34.0-py3-none-macosx_11_0_arm64.whl", Bytes: 9875212,
			SHA256:  "4b6acbbeebfcec4ef4d9b6b043fe851bded1b523b3b62fe54fc46c8fb29e30b5",
			Content: "h1:nJFMpAdqnqNLl6K86qIDGQkUL6sFFsjOEif2PPElKcY=",
		},
	},
}

// TypeScript is pinned at 7.1.2.
var TypeScript = Package{
	Name: "typescript", Version: "7.1.2", Registry: NPM, Program: "lib/tsc",
	Archives: map[Platform]Archive{
		LinuxAMD64: {
			Project: "@typescript/typescript-linux-x64", File: "typescript-linux-x64-7.1.2.tgz", Bytes: 11185715,
			SHA256:  "aebf2043dea481bfe914e5c5243c3cd988ab3b390a412340de0f96583938e866",
			Content: "h1:6PczzKRxJfO84by8V29AP+fb5g4fSnN/Qh/6Gh4VoeI=",
		},
		LinuxARM64: {
			Project: "@typescript/typescript-linux-arm64", File: "typescript-linux-arm64-7.1.2.tgz", Bytes: 10239631,
			SHA256:  "4a04ab4ee5df406b2de7fa09e8c32bdb6992d759cb7d646e176e19bbd8f2d7ea",
			Content: "h1:HNporGrrHbtPFXRCinp/uie8OabNgmvba37BvgqG4JI=",
		},
		DarwinAMD64: {
			Project: "@typescript/typescript-darwin-x64", File: "typescript-darwin-x64-7.1.2.tgz", Bytes: 11622209,
			SHA256:  "d1765962e9176fda231636bcf6e7b42ac0db538dcf52f01c93786a6cd27a1c60",
			Content: "h1:wIWLU3Q2/3xCIcjUbo9rwuyjg4a+YWIiiUOZMDwDcDU=",
		},
		DarwinARM64: {
			Project: "@typescript/typescript-darwin-arm64", File: "typescript-darwin-arm64-7.1.2.tgz", Bytes: 10658185,
			SHA256:  "2b7fe05be9042551561fe37c9e5e9056d2dd44682593e236246a99c45698e673",
			Content: "h1:WbUPnPJaIvMrc+ANraTYzaRcnM9mUYBgTxp9f5/NstU=",
		},
	},
}

// Oxlint is pinned at 1.16.0.
var Oxlint = Package{
	Name: "oxlint", Version: "1.16.0", Registry: NPM, Program: "oxlint",
	Archives: map[Platform]Archive{
		LinuxAMD64: {
			Project: "@oxlint/linux-x64-musl", File: "linux-x64-musl-1.16.0.tgz", Bytes: 8016841,
			SHA256:  "48495bf75e87edb076a3a46d8129882afca85a9a3fe0c3014ebe808ed5cdea89",
			Content: "h1:Uvxw2GQo9fayx3D34GrKwAUWW8q29MWCFCuK48AXJyU=",
		},
		LinuxARM64: {
			Project: "@oxlint/linux-arm64-musl", File: "linux-arm64-musl-1.16.0.tgz", Bytes: 7295669,
			SHA256:  "899f0e9d19f5cac3db37c45f11903f17f798b7e2224c4809fde06c78c4ac5218",
			Content: "h1:uwj/DjpD8abpW6RzdpVaC4KcetLTZ1vrV6qtUG5qTqc=",
		},
		DarwinAMD64: {
			Project: "@oxlint/darwin-x64", File: "darwin-x64-1.16.0.tgz", Bytes: 7510574,
			SHA256:  "9230229bfc48dee6d8af86ad2d999cc9b6f0ca6bcb2c2e72ced52d4e5de6e7c4",
			Content: "h1:6bw5gb/iUZaxphf41ouIZ0QC0HdZABSkr5zH/h6wJdw=",
		},
		DarwinARM64: {
			Project: "@oxlint/darwin-arm64", File: "darwin-arm64-1.16.0.tgz", Bytes: 6885603,
			SHA256:  "691290ec1a5f102d263c287105646425fca37536140bf676d5b9a174917f7fb4",
			Content: "h1:0dyi0bsIS0D9YSbJYsPcZ4OtD4PvA/lyGPjB5jY/nTY=",
		},
	},
}
