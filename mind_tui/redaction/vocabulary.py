"""The words that labels are made of."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


PASSWORDS = _words("password passwords passwd passphrase passcode pswd pword psk")
ABBREVIATIONS = _words("pass pwd pw pin")
"""Each also means something else, unless it ends a name."""
SECRETS = _words("secret secrets token apikey authorization bearer mnemonic")
ACCOUNTS = _words("credential credentials cred creds login logins auth oauth")
"""What follows these is often a setting or a user's name."""
KEYS = _words(
    """
    key keys tokens pat salt pepper seed sig signature hmac appid encrypt dsn cookie sessid sid
    jwt totp
    """
)

PASSWORD_PHRASES = (
    *("passwort", "kennwort", "wachtwoord", "mot de passe", "mdp", "senha", "palavra-passe"),
    *("contraseña", "contrasena", "contrasenya", "lösenord", "passord", "adgangskode", "kodeord"),
    *("salasan", "hasło", "hasla", "hasła", "haslo", "heslo", "jelsz", "parol", "şifre", "lozink"),
    *("kata sandi", "mật khẩu", "парол", "κωδικ", "סיסמ", "كلمة المرور", "كلمة السر", "رمز عبور"),
    *("पासवर्ड", "รหัสผ่าน", "密码", "密碼", "口令", "パスワード", "비밀번호", "비번", "패스워드"),
    *("identified by", "la clave", "seed phrase", "recovery phrase"),
)
"""Stems, since most of these languages inflect."""
KEY_PHRASES = (
    *("schlüssel", "sleutel", "clé", "jeton", "chave", "chiave", "segredo", "secreto"),
    *("nyckel", "nøkkel", "nøgle", "klucz", "klíč", "anahtar", "kunci", "khóa", "ключ", "токен"),
    *("секрет", "κλειδί", "מפתח", "مفتاح", "कुंजी", "टोकन", "密钥", "秘钥", "金鑰", "令牌"),
    *("キー", "トークン", "鍵", "토큰", "키는", "키:"),
)
ACCOUNT_PHRASES = (
    "log in",
    "sign in",
    "logged in",
    "add_user",
    "net use",
    "recovery code",
    "backup code",
    "clave",
    "securestring",
)

OF_A_SECRET = _words(
    """
    api access secret private priv signing encryption master license app account auth client jwt
    session admin shared refresh bot webhook service subscription deploy recovery unseal
    """
)
"""Before "key" or "token", these leave no doubt."""
OF_NO_SECRET = {
    "key": _words(
        """
    public pub publishable site cache sort primary foreign partition row idempotency object host
    gpg pgp lock dedup kms recv
    """
    ),
    "token": _words("page next continuation cursor key"),
    "secret": _words("existing"),
}
STAGES = _words(
    """
    prod production dev development test testing stage staging live local qa uat old new current
    value base data string plain raw b default admin root user db for confirm confirmation
    """
)
"""After a label, these only say which secret it is."""
PUBLIC = _words(
    """
    id ids uuid guid hash sha checksum digest integrity fingerprint thumbprint commit revision
    etag nonce cursor address contract public pub publishable cert certificate name file path
    dir url uri endpoint arn ref version algorithm alg method type header field prefix policy
    length user username email host cid source identifier
    """
)
"""A name that ends in one of these holds a fact about a secret, or about something else."""

SETTINGS = _words(
    """
    true false none null nil undefined yes no on off str string int bool boolean any text bytes
    char varchar number object input value unknown empty hidden broken set unset same new old
    weak strong short long wrong bad good right fine blank missing plain there here what that
    this not now todo tbd secure safe bcrypt scrypt vault env include omit basic fail error done
    default sent kept read gone prompt stdin config user test example foo bar something always
    never below above
    """
)
"""Words that stand where a password would, and are none."""
FUNCTION_WORDS = _words(
    """
    an the is are be was must should can cannot not no to of in on at for from with by and or
    too do does your please this that if it enter
    """
)
