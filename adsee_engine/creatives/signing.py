"""Content credentials: say inside the file that it holds AI-made parts, and sign that."""

import io
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from importlib.metadata import version

import c2pa
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa
from cryptography.x509.oid import ExtendedKeyUsageOID

from adsee_engine.errors import InputError

SOURCE_TYPE = "http://cv.iptc.org/newscodes/digitalsourcetype/compositeWithTrainedAlgorithmicMedia"
XMP = (
    '<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>'
    '<x:xmpmeta xmlns:x="adobe:ns:meta/">'
    '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
    '<rdf:Description rdf:about="" xmlns:Iptc4xmpExt="http://iptc.org/std/Iptc4xmpExt/2008-02-29/"'
    f' Iptc4xmpExt:DigitalSourceType="{SOURCE_TYPE}"/>'
    '</rdf:RDF></x:xmpmeta><?xpacket end="w"?>'
).encode()

# Thumbnails would spend the platform's size limit, and nothing may be fetched.
SETTINGS = {
    "builder": {"thumbnail": {"enabled": False}},
    "verify": {"remote_manifest_fetch": False, "ocsp_fetch": False},
}
LOCAL_DAYS = 20 * 365  # with no timestamp authority, signatures last as long as the certificate


@dataclass(frozen=True)
class Credentials:
    chain: bytes  # PEM certificates, the signer's first
    key: bytes  # PEM

    def signer(self) -> c2pa.Signer:
        try:
            key = serialization.load_pem_private_key(self.key, password=None)
            certificates = x509.load_pem_x509_certificates(self.chain)
        except (ValueError, TypeError) as error:
            raise InputError(
                "The signing certificate and key must be PEM files, with no password on the key."
            ) from error
        if key.public_key() != certificates[0].public_key():
            raise InputError("The signing key does not belong to the chain's first certificate.")
        if isinstance(key, ec.EllipticCurvePrivateKey):
            algorithm = f"es{min(key.key_size, 512)}"
        elif isinstance(key, rsa.RSAPrivateKey | ed25519.Ed25519PrivateKey):
            algorithm = "ps256" if isinstance(key, rsa.RSAPrivateKey) else "ed25519"
        else:
            raise InputError("The signing key must be an ECDSA, RSA or Ed25519 key.")
        info = c2pa.C2paSignerInfo(algorithm.encode(), _pem(certificates), _pkcs8(key), None)
        return c2pa.Signer.from_info(info)


def sign(
    data: bytes, *, format: str, parent: bytes, description: str, credentials: Credentials
) -> bytes:
    """Embed a C2PA manifest which says that `data` is an edit of `parent`."""
    media_type = f"image/{format.lower()}"
    agent = {"name": "AdSEE", "version": version("adsee")}
    action = {"action": "c2pa.edited", "digitalSourceType": SOURCE_TYPE, "softwareAgent": agent}
    signed = io.BytesIO()
    try:
        with (
            c2pa.Context.from_dict(SETTINGS) as context,
            c2pa.Builder({"claim_generator_info": [agent]}, context) as builder,
            credentials.signer() as signer,
        ):
            builder.set_intent(c2pa.C2paBuilderIntent.EDIT)
            original = {"title": "Original", "relationship": "parentOf"}
            builder.add_ingredient(original, media_type, io.BytesIO(parent))
            builder.add_action(action | {"description": description})
            builder.sign(signer, media_type, io.BytesIO(data), signed)
    except c2pa.C2paError as error:
        raise InputError(
            f"The edit could not be signed ({error}). Check that the certificate is one for C2PA."
        ) from error
    return signed.getvalue()


def make_local_credentials() -> Credentials:
    """A self-made chain. It shows that a file is unchanged, but no verifier knows its issuer."""
    root_key, key = (ec.generate_private_key(ec.SECP256R1()) for _ in range(2))
    root_name = x509.Name.from_rfc4514_string("CN=AdSEE local root,O=AdSEE workspace")
    start = datetime.now(UTC) - timedelta(days=1)

    def issue(name: x509.Name, subject: ec.EllipticCurvePrivateKey) -> x509.Certificate:
        is_root, public = subject is root_key, subject.public_key()
        usage = x509.KeyUsage(True, False, False, False, False, is_root, is_root, False, False)
        issuer = x509.AuthorityKeyIdentifier.from_issuer_public_key(root_key.public_key())
        builder = (
            x509.CertificateBuilder(root_name, name, public, x509.random_serial_number())
            .not_valid_before(start)
            .not_valid_after(start + timedelta(days=LOCAL_DAYS))
            .add_extension(x509.BasicConstraints(ca=is_root, path_length=None), critical=True)
            .add_extension(usage, critical=True)
            .add_extension(x509.SubjectKeyIdentifier.from_public_key(public), critical=False)
            .add_extension(issuer, critical=False)
        )
        if not is_root:
            purpose = x509.ExtendedKeyUsage([ExtendedKeyUsageOID.EMAIL_PROTECTION])
            builder = builder.add_extension(purpose, critical=False)
        return builder.sign(root_key, hashes.SHA256())

    name = x509.Name.from_rfc4514_string("CN=AdSEE local signer,O=AdSEE workspace")
    return Credentials(_pem([issue(name, key), issue(root_name, root_key)]), _pkcs8(key))


def _pem(certificates: list[x509.Certificate]) -> bytes:
    return b"".join(each.public_bytes(serialization.Encoding.PEM) for each in certificates)


def _pkcs8(
    key: ec.EllipticCurvePrivateKey | rsa.RSAPrivateKey | ed25519.Ed25519PrivateKey,
) -> bytes:
    return key.private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
